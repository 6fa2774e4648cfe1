; expected from: working through the program
; Offsets from 32,768 on have their top bit set, and still count upwards.
; targets: virtual c64 qemu68k
%import fmt
%zeropage basicsafe

main {
    struct Cell {
        ubyte kind
        uword heat
    }

    Cell[11500] @nosplit cells
    uword @shared last = 11499

    sub peak(T[] values) -> uword generic(T) { return values[-1].heat }

    sub start() {
        uword i
        for i in 0 to len(cells) - 1  cells[i] = [lsb(i), i]
        cells[11400].heat += 5
        cells[last - 1] = cells[11400]
        fmt.line(cells[11498].heat)
        fmt.line(cells[last].kind)
        fmt.line(peak(cells))
        fmt.line(peak(slice(cells, 11000, last - 11000)))
        long sum
        for cell in slice(cells, 11490, 10)  sum += cell.heat
        fmt.line(sum)
        fmt.line((&cells[11499].heat - &cells) as uword)
    }
}
