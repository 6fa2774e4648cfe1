; expected from: working through the program
; A struct that is larger than a 6502's stack is saved for each level of a recursion all the same.
%import fmt
%zeropage basicsafe

main {
    struct Board {
        ubyte[300] cells
        uword moves
    }

    Board opening
    ubyte @shared depth = 4

    sub played(Board board, ubyte mark) -> Board {
        board.cells[299] += mark
        board.moves++
        return board
    }

    sub score(Board board, ubyte left) -> uword reentrant {
        if left == 0  return board.cells[299]
        uword total = score(played(board, 1), left - 1) + score(played(board, 10), left - 1)
        return total + board.moves
    }

    sub deepest(T value, ubyte left) -> T generic(T) {
        defer if left != 0  void deepest(opening, left - 1)
        value.moves += left
        return value
    }

    sub start() {
        fmt.line(score(opening, depth))
        fmt.line(deepest(played(opening, 1), depth).moves)
    }
}
