; targets: virtual virtual32 c64 qemu68k
; Flag branches see what the statement before them left, whatever code it became.
%import textio
%zeropage basicsafe

main {
    ubyte[] values = [1, 200]

    sub start() {
        ubyte count = 3
    again:
        show(count)
        count--
        if_nz goto again
        txt.nl()

        sums(100, 155)
        sums(100, 156)
        sums(100, 28)
        txt.nl()

        ubyte bits = %101
        repeat 3 {
            bits >>= 1
            if_cs txt.chrout('1') else txt.chrout('0')
        }
        uword wide = $8001
        repeat 2 {
            wide <<= 1
            if_cs txt.chrout('1') else txt.chrout('0')
        }
        txt.nl()

        for count in 0 to 1 {
            bits = values[count]
            if_neg txt.chrout('-') else txt.chrout('+')
            void less_one(count)
            if_z txt.chrout('z') else txt.chrout('n')
            check(count)
            if_cs txt.chrout('c') else txt.chrout('.')
        }
        txt.nl()

        ubyte low = $81
        ubyte high = $40
        sys.clear_carry()
        rol(low)
        rol(high)
        show(low)
        show(high)
        sys.set_carry()
        ror(high)
        ror(low)
        show(high)
        show(low)
        txt.nl()
    }

    sub sums(ubyte left, ubyte right) {
        ubyte sum = left
        sum += right
        if_cs txt.chrout('c') else txt.chrout('.')
        sum = left
        sum += right
        if_z txt.chrout('z') else txt.chrout('.')
        sum = left
        sum += right
        if_vs txt.chrout('v') else txt.chrout('.')
    }

    sub less_one(ubyte value) -> ubyte {
        return value - 1
    }

    sub check(ubyte value) {
        if value == 0 {
            sys.set_carry()
            return
        }
        sys.clear_carry()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
