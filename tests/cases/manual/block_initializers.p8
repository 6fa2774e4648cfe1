; targets: virtual virtual32 c64 qemu68k
; A block's variables may start from any expression, and are ready before start.
%import textio
%zeropage basicsafe

main {
    ubyte seed = 3
    uword scaled = grow(seed)
    uword more = scaled + 1
    pointer where = &seed

    sub start() {
        show(scaled)
        show(more)
        show(@(where))
        show(other.total)
        txt.nl()
    }

    sub grow(ubyte value) -> uword {
        return value * $0100
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

other {
    ubyte[] parts = [4, 5]
    ubyte total = parts[0] + parts[1]
}

; expected from: working through the program
