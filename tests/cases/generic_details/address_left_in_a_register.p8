; targets: virtual c64
; A helper may work with a local's address in a virtual register. That does not let it into the recursion, even if
; another helper preserves the register, or the register then carries the recursion's argument.
%import textio
%zeropage basicsafe

main {
    sub start() { walk(3) }

    sub decrement(uword address) {
        cx16.r0 = address
        @(cx16.r0) -= 1
    }

    sub show(ubyte n) {
        pushw(cx16.r0)
        txt.print_ub(n)
        cx16.r0 = popw()
    }

    sub widen(ubyte n) {
        cx16.r0L = n
        cx16.r0H = 0
    }

    sub walk(uword depth) reentrant {
        if depth == 0
            return
        ubyte mine = lsb(depth)
        decrement(&mine)
        show(mine)
        decrement(&mine)
        widen(mine + 1)
        walk(cx16.r0)
        txt.print_uw(depth)
    }
}

; expected from: working through the program
