; targets: virtual virtual32 c64 qemu68k
; Without `reentrant` a recursive call overwrites the caller's variables, but not its unfinished sums.
%import textio
%zeropage basicsafe

main {
    sub start() {
        descend(3)
        txt.nl()
        show(triangle(10))
        by_hand(3)
        txt.nl()
    }

    sub descend(ubyte depth) {
        ubyte mark = depth * 2 + 1
        if depth != 0
            descend(depth - 1)
        show(mark)
    }

    sub triangle(ubyte n) -> uword {
        if n == 0
            return 0
        return n + triangle(n - 1)
    }

    sub by_hand(ubyte depth) {
        if depth == 0
            return
        push(depth)
        by_hand(depth - 1)
        depth = pop()
        show(depth)
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
