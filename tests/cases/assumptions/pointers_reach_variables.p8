; targets: virtual virtual32 c64 qemu68k
; Stores through a pointer are seen in the variable whose address was taken, and the other way round.
%import textio
%zeropage basicsafe

main {
    ubyte[] row = [1, 2, 3, 4]
    pointer kept

    sub start() {
        ubyte local = 1
        kept = &local
        change()
        show(local)
        local = 50
        show(@(kept))
        kept = &row[2]
        row[2] = 30
        change()
        show(row[2])
        ubyte sum
        for value in row {
            @(kept) = 100
            sum += value
        }
        show(sum)
        txt.nl()
    }

    sub change() {
        @(kept) += 8
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
