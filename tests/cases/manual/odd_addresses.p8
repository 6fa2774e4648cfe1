; targets: virtual virtual32 c64 qemu68k
; Words and longs may lie at odd addresses: in packed structs, and wherever a pointer leads.
%import textio
%zeropage basicsafe

main {
    struct Packed {
        ubyte tag
        uword count
        long total
        word[2] pair
    }
    struct Even {
        uword count
        long total
    }

    sub start() {
        pointer area = memory("area", 64, 2)
        sys.memset(area, 64, 0)
        ^^Packed row = area
        for ubyte i in 0 to 2 {
            row[i].count = i + 1000
            row[i].total -= row[i].count
            row[i].pair[1] = -5
        }
        show(row[1].total)
        show(row[2].pair[1])
        show(sum(row.pair))
        pokel(area + 41, 123456)
        pokew(area + 45, 789)
        show(peekl(area + 41) + peekw(area + 45))
        ^^Even shifted = area + 51
        shifted.total = 70000
        shifted.count++
        show(shifted.total + shifted.count)
        txt.nl()
    }

    sub sum(T[] values) -> T generic(T) {
        T total
        for value in values
            total += value
        return total
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
