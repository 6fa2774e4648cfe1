; targets: virtual virtual32 c64 qemu68k
; Block comments, letters of any script, digit groups, and expressions over several lines.
%import textio
%zeropage basicsafe

main {
    /* A comment
       over lines ; with a semicolon
    */
    uword größe = 1_000
    ubyte число = %1010_0001
    const ubyte π = 3

    sub start() {
        uword Größe = $1_00      /* names differ by case */
        uword sum = größe
            + Größe *
            π
            - число
        show(sum)
    here: show(3_000_000)
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
