; targets: virtual virtual32 c64 qemu68k
; Parameters and results that are dropped or become bytes keep the others in their places.
%import textio
%zeropage basicsafe

main {
    ubyte @shared seven = 7

    sub start() {
        repeat 2 {
            uword low, high = spread(1, seven, 1000 + seven, seven * 2)
            show(low)
            show(high)
            low, high = spread(2, seven + 1, 2000 + seven, seven * 3)
            show(low)
            show(high)
        }
    }

    sub spread(uword unused, uword small, uword large, uword other) -> uword, uword {
        repeat seven {
            txt.chrout('.')
            large += other
            if large == 3
                txt.print_uw(large * small / other)
        }
        return small & 15, large + unused * 0
    }

    sub show(uword value) {
        txt.print_uw(value)
        txt.spc()
    }
}

; expected from: working through the program
