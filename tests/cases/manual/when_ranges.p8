; targets: virtual virtual32 c64 qemu68k
; Choices may be lists, ranges, characters and enum members, at any width.
%import textio
%zeropage basicsafe

main {
    enum Mode { OFF, SLOW = 10, FAST }

    sub start() {
        for value in [0, 11, 50, 51, 60, 'x', 255]
            show(kind(value))
        word @shared signed = -300
        when signed {
            300 -> show(1)
            -301 to -299 -> show(2)
        }
        long @shared big = $10000
        when big {
            0 -> show(1)
            $10000 -> show(2)
        }
        txt.nl()
    }

    sub kind(ubyte value) -> ubyte {
        when value {
            Mode::OFF, Mode::FAST -> return 1
            50 to 60 step 2 -> return 2
            'x' -> return 3
            else -> return 4
        }
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
