; targets: virtual virtual32 c64 qemu68k
; min, max and clamp at each width, and the builtins that take values apart.
%import textio
%zeropage basicsafe

main {
    sub start() {
        byte @shared small = -100
        word @shared middle = -20000
        long @shared big = $12345678
        show(min(small, 5))
        show(max(small, -101))
        show(clamp(middle, -300, 300))
        show(clamp(big, -1, 70000))
        show(min(big, -big))
        show(max(lsw(big), 40000))
        txt.nl()
        show(msb(big))
        show(msw(big))
        setmsb(big, 0)
        setlsb(big, 1)
        show(big)
        show(mklong2(1, lsw(big)))
        ubyte[2] cells = [8, 9]
        show(pokemon(&cells + 1, 70))
        show(cells[1])
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
