; targets: virtual virtual32 c64 qemu68k
; Every augmented operator, on each kind of target.
%import textio
%zeropage basicsafe

main {
    struct Cell {
        ubyte tag
        uword value
    }
    uword[2] split
    uword[2] @nosplit whole
    long[2] longs
    ubyte @shared one = 1

    sub start() {
        ^^Cell cell = [0, 0]
        ^^uword through = &&whole[0]
        split[one] += 1000
        split[one] -= 1
        split[one] *= 3
        split[one] /= 2
        split[one] %= 1000
        show(split[1])
        whole[one] |= $0ff0
        whole[one] &= $3c3c
        whole[one] ^= 1
        whole[one] <<= 2
        whole[one] >>= one
        show(whole[1])
        cell.value--
        cell.value >>= 4
        cell.value *= 2
        show(cell.value)
        through[one]++
        through^^ -= 2
        show(whole[0])
        show(whole[1])
        longs[one] -= 70000
        longs[one] >>= 1
        longs[one] *= -3
        show(longs[1])
        @(&one) <<= 3
        show(one)
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
