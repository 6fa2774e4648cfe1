; targets: virtual virtual32 c64 qemu68k
; A reentrant sub keeps its loop counters, defers, floats and addressed locals through recursion.
%import textio
%zeropage basicsafe

main {
    sub start() {
        show(paths(3))
        unwind(3)
        show(addressed(4))
        show(even(7))
        txt.nl()
    }

    sub paths(ubyte depth) -> uword reentrant {
        if depth == 0
            return 1
        uword total
        repeat 2
            total += paths(depth - 1)
        for step_size in [1, 2]
            total += paths(depth - 1) * step_size
        return total
    }

    sub unwind(ubyte depth) reentrant {
        if depth & 1 == 1
            defer show(depth)
        if depth != 0
            unwind(depth - 1)
    }

    sub addressed(ubyte depth) -> uword reentrant {
        uword mine = depth
        double(&&mine)
        if depth == 0
            return 0
        uword below = addressed(depth - 1)
        return below + mine
    }

    sub double(^^uword value) {
        value^^ *= 2
    }

    sub even(ubyte n) -> bool reentrant {
        return n == 0 or not even(n - 1)
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
