%import textio
%import scores
%zeropage basicsafe

main {
    ubyte[] levels = [3, 9, 4]
    uword[] points = [1200, 450, 3100]

    sub start() {
        txt.print("best level: ")
        txt.print_ub(scores.best(levels))
        txt.print("\nbest score: ")
        txt.print_uw(scores.best(points))
        txt.nl()
    }
}
