; targets: virtual virtual32 c64 qemu68k
; Chains evaluate once; several targets are assigned in order; void skips a result.
%import textio
%zeropage basicsafe

main {
    ubyte calls
    ubyte[3] cells

    sub start() {
        ubyte a, b
        uword wide
        wide = cells[1] = a = next()
        show(wide + cells[1] + a)
        a, b = 5, 6
        a, b = b, a
        show(a)
        show(b)
        void, wide, cells[2] = triple()
        show(wide)
        show(cells[2])
        a, b, cells[0] = lmh($11223344)
        show(a)
        show(b)
        show(cells[0])
        txt.nl()
    }

    sub next() -> ubyte {
        calls += 7
        return calls
    }

    sub triple() -> bool, uword, ubyte {
        return true, 999, 4
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
