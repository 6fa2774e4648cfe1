; targets: virtual virtual32 c64 qemu68k
; A sub's locals and parameters outlive its call, and other subs may read and write them.
%import textio
%zeropage basicsafe

main {
    sub start() {
        measure(7, 300)
        scramble(1, 2)
        show(main.measure.area)
        show(main.measure.width)
        show(interrupted())
        remember(true)
        scramble(3, 4)
        remember(false)
        show(counted())
        scramble(5, 6)
        show(counted())
        txt.nl()
    }

    sub measure(ubyte width, uword height) {
        uword area = width * height
    }

    sub scramble(uword left, uword right) {
        repeat 3 {
            left += right
            right ^= left
        }
        cx16.r0 = left + right
    }

    sub interrupted() -> ubyte {
        ubyte value = 5
        meddle()
        return value
    }

    sub meddle() {
        main.interrupted.value *= 3
    }

    ; A skipped declaration leaves what the last call stored.
    sub remember(bool declares) {
        if declares {
            uword kept = 4321
        }
        show(kept)
    }

    sub counted() -> ubyte {
        ubyte @dirty calls
        calls++
        return calls
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
