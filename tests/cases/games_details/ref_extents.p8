; expected from: working through the program
; Jumps, deferred code and nested subs may meet a ref wherever it is surely bound.
%import fmt
%zeropage basicsafe

main {
    uword[] cells = [1, 2, 3]

    sub skip(ubyte index) {
        if index >= len(cells)  goto done
        ref uword cell = cells[index]
        defer cell *= 10
again:
        cell++
        if cell < 5  goto again
done:
        fmt.line(index)
    }

    sub finish() {
        defer {
            for ref cell in cells  cell++
        }
        for ref cell in cells {
            sub twice() { cell *= 2 }
            twice()
        }
    }

    sub start() {
        skip(7)
        skip(1)
        finish()
        fmt.line(cells)
    }
}
