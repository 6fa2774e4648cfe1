; targets: virtual virtual32 c64 qemu68k
; Products of products of a counter, used inside their loop and after it.
%import textio
%zeropage basicsafe

main {
    uword[40] table
    ubyte @shared rows = 5

    sub start() {
        uword row, column, product, total
        for row in 1 to rows {
            for column in 1 to row + 2 {
                product = column * 7
                total += product * 11 ^ product
            }
            total += product * 13 + row * 9
            table[lsb(row * 7)] = total
        }
        show(total)
        show(table[14])
    }

    sub show(uword value) {
        txt.print_uw(value)
        txt.spc()
    }
}

; expected from: models.loops.products_of_counters
