; targets: virtual virtual32 c64 qemu68k
; An address plus the distance to another array is in that other array.
%import textio
%zeropage basicsafe

main {
    ubyte[8] first = [1, 2, 3, 4, 5, 6, 7, 8]
    ubyte[8] second = [0, 0, 0, 0, 0, 0, 0, 9]
    uword @shared three = 3

    sub start() {
        mirror(&second - &first)
        mirror(&second - &first + 1)
        show(second[3])
        show(second[4])
        show(first[3])
    }

    sub mirror(pointer distance) {
        second[3] = 0
        @(&first + three + distance) = first[3]
        show(second[3])
    }

    sub show(uword value) {
        txt.print_uw(value)
        txt.spc()
    }
}

; expected from: working through the program
