; targets: board nes
; The library calls a comparison for the handler and for the main program.
%import sorting
%import referee

main {
    uword[6] @nosplit mine
    uword[4] @nosplit theirs

    sub by_tenths() {
        if cx16.r0 / 10 <= cx16.r1 / 10
            sys.set_carry()
        else
            sys.clear_carry()
    }

    sub handler() {
        for ubyte index in 0 to 3
            theirs[index] = 900 - index * $0064
        sorting.shellsort_pointers(theirs, 4, &by_tenths)
        referee.expect(theirs[0] == 600 and theirs[3] == 900)
        referee.ran()
    }

    sub start() {
        sys.set_irq(&handler)
        while referee.runs < 40 {
            for ubyte index in 0 to 5
                mine[index] = 60 - index * 10
            sorting.shellsort_pointers(mine, 6, &by_tenths)
            for ubyte at in 0 to 5
                referee.expect(mine[at] == 10 + at * 10)
        }
        referee.report()
    }
}
