; targets: virtual c64 qemu68k
; Each call has its own scalars of every kind, also where the recursion goes through a table. A plain sub keeps its defers.
%import textio
%import floats
%zeropage basicsafe
main {
    pointer[] table = [&through_table]
    ubyte depth

    sub in_registers(uword n @R1, ubyte scale @R2) -> uword reentrant {
        if n == 0  return 0
        return in_registers(n - 1, scale) + n * scale
    }

    sub dirty(ubyte n) -> long reentrant {
        long @dirty own
        own = n
        if n == 0  return 0
        return dirty(n - 1) + own
    }

    sub shared(ubyte n) -> ubyte reentrant {
        ubyte @shared own = n
        if n == 0  return 0
        return shared(n - 1) + own
    }

    sub zero_page(ubyte n) -> ubyte reentrant {
        ubyte @zp own = n
        if n == 0  return 0
        return zero_page(n - 1) + own
    }

    sub real(ubyte n) -> float reentrant {
        float @dirty own
        own = n as float
        if n == 0  return 0.0
        return real(n - 1) + own
    }

    sub nested(ubyte n) -> ubyte reentrant {
        ubyte own = n
        sub deeper() -> ubyte {
            return nested(own - 1)
        }
        if n == 0  return 0
        return deeper() + own
    }

    sub ping(ubyte n @R0) -> ubyte reentrant {
        if n == 0  return 0
        return pong(n - 1) + n
    }

    sub pong(ubyte n @R0) -> ubyte reentrant {
        if n == 0  return 0
        return ping(n - 1) + n
    }

    sub through_table() reentrant {
        depth++
        ubyte mine = depth
        if depth < 3
            void call(table[0])
        txt.print_ub(mine)
    }

    sub walk() {
        if depth == 5  return
        depth++
        defer txt.chrout(')')
        txt.chrout('(')
        walk()
    }

    sub show(uword value) {
        txt.print_uw(value)
        txt.spc()
    }

    sub start() {
        show(in_registers(3, 10))
        show(dirty(3) as uword)
        show(shared(3))
        show(zero_page(3))
        show(real(3) as uword)
        show(nested(3))
        show(ping(3))
        through_table()
        txt.spc()
        walk()
        txt.nl()
    }
}

; expected from: working through the program
