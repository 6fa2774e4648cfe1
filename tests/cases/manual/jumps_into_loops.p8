; targets: virtual virtual32 c64 qemu68k
; A goto may enter a loop's body, and leave several loops at once.
%import textio
%zeropage basicsafe

main {
    sub start() {
        ubyte i = 5
        goto inside
        while i < 7 {
            txt.chrout('w')
        inside:
            show(i)
            i++
        }
        for i in 1 to 3 {
            repeat 2 {
                if i == 2  goto found
            again:
                show(i)
            }
        }
        txt.nl()
        return
    found:
        txt.chrout('f')
        goto again
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
