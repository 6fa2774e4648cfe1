; targets: virtual virtual32 c64 qemu68k
; Deferred code runs after the result is evaluated, at a goto out of the sub, and once for a loop.
%import textio
%zeropage basicsafe

main {
    ubyte state

    sub start() {
        show(take())
        show(take())
        leaves(true)
        leaves(false)
        looped()
        uword a, b = both()
        show(a)
        show(b)
        txt.nl()
    }

    sub take() -> ubyte {
        defer state += 5
        return state
    }

    sub leaves(bool early) {
        defer show(1)
        if early
            goto elsewhere
        defer {
            show(2)
            show(3)
        }
    }

    sub elsewhere() {
        show(9)
    }

    sub looped() {
        for state in 1 to 3 {
            defer show(50)
        }
    }

    sub both() -> uword, uword {
        uword value = 300
        defer value = 0
        return value, value * 2
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
