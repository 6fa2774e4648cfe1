; targets: virtual virtual32 c64 qemu68k
; The virtual registers are globals with overlapping views, which arithmetic leaves alone.
%import textio
%zeropage basicsafe

main {
    long big = 100000
    uword divisor = 7

    sub start() {
        cx16.r0 = $1234
        cx16.r1L = 5
        hidden()
        show(cx16.r0)
        show(cx16.r2s)
        cx16.r3 = 1
        cx16.r12 = 12
        cx16.r13 = 13
        cx16.r14 = 14
        cx16.r15 = 15
        big = big * divisor / 3 + big % 11
        divisor = lsw(big) / divisor * divisor
        show(cx16.r3 + cx16.r12 + cx16.r13 + cx16.r14 + cx16.r15)
        show(big)
        tagged(9)
        show(cx16.r5L)
        txt.nl()
    }

    sub hidden() {
        cx16.r0H += cx16.r1L
        cx16.r2 = $ffff
        cx16.r2L = 0
    }

    sub tagged(ubyte value @R5) {
        cx16.r5L++
        value *= 2
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
