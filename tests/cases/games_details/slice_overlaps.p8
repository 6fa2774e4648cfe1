; expected from: working through the program
; algo.copy moves values up and down within one array, in every layout and at compile time.
%import algo
%import fmt
%zeropage basicsafe

main {
    struct Score { ubyte points }
    case fmt.show(Score score) { fmt.show(score.points) }

    ubyte[] bytes = [1, 2, 3, 4, 5]
    uword[] words = [1, 2, 3, 4, 5]
    Score[] scores = [[1], [2], [3], [4], [5]]
    const ubyte[] DIGITS = [1, 2, 3]

    sub shuffle(T[] values) generic(T) {
        void algo.copy(values, slice(values, 1, 4))
        fmt.line(values)
        void algo.copy(slice(values, 2, 3), values)
        fmt.line(values)
    }

    sub third() -> ubyte {
        ubyte[4] own
        void algo.copy(DIGITS, own)
        void algo.copy(own, slice(own, 1, 3))
        return own[2]
    }
    const ubyte THIRD = third()

    sub start() {
        shuffle(bytes)
        shuffle(words)
        shuffle(scores)
        fmt.line(THIRD)
    }
}
