; targets: virtual virtual32 c64 qemu68k
; %encoding holds for the literals of its own file only.
%import textio
%zeropage basicsafe
%encoding sc

main {
    str letters = "ab"

    sub start() {
        show('c')
        show(letters[1])
        show(iso:'c')
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: the code tables of the character sets
