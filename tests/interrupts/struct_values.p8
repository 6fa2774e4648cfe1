; targets: board c64 nes megadrive
; A handler and the code that it interrupts each have their own struct arguments, results, locals and temporaries.
%import referee

main {
    struct Vec { word x, y }
    struct Row {
        ubyte tag
        uword[13] cells
    }

    sub sum(Vec a, Vec b) -> Vec { return [a.x + b.x, a.y + b.y] }

    sub row_of(ubyte tag) -> Row {
        Row row
        row.tag = tag
        row.cells[tag & 7] += 300
        return row
    }

    sub merged(Row a, Row b) -> Row {
        Row both = a
        for ubyte i in 0 to 12  both.cells[i] += b.cells[i]
        return both
    }

    sub same(T value) -> T generic(T) { return value }

    sub marked(ubyte at) -> ubyte {
        Marks marks = [at, []]
        marks.seen[at & 3]++
        return marks.seen[0] + marks.seen[1] + marks.seen[2] + marks.seen[3] + marks.last
    }
    struct Marks {
        ubyte last
        ubyte[4] seen
    }

    ; Its copies share `digits` and `kept`, and the handler runs another copy than the main program.
    sub checked(ref ubyte n) -> bool {
        ubyte kept = n
        ubyte[8] digits
        for ubyte i in 0 to 7  digits[i] = @(&kept) + i
        repeat 20  n = digits[7] - 7
        return n == kept
    }

    sub advance(ref Vec at) { repeat 20  at.x++ }

    sub advanced(ubyte n) -> word {
        Vec at = [n, 0]
        advance(at)
        return at.x
    }

    struct Cell { ubyte value }
    Vec[2] spots
    Cell[1] in_main
    Cell[1] in_handler

    sub work(ubyte n) {
        referee.expect(sum([n, 1], sum([300, n], [1, 1])) == [301 + n as word, 2 + n])
        Row row = same(merged(row_of(n), row_of(n + 8)))
        referee.expect(row.tag == n and row.cells[n & 7] == 600 and row.cells[(n + 1) & 7] == 0)
        referee.expect(row != row_of(n))
        referee.expect(marked(n) == n + 1)
        referee.expect(advanced(n) == n + 20)
    }

    sub handler() -> bool {
        work(77)
        in_handler[0].value = 99
        referee.expect(checked(in_handler[0].value) and in_handler[0].value == 99)
        referee.ran()
        return false
    }

    sub start() {
        sys.set_irq(&handler)
        repeat 4
            for ubyte n in 1 to 12 {
                work(n)
                spots[n & 1] = [advanced(n), advanced(0)]
                referee.expect(spots[n & 1].x - spots[n & 1].y == n)
                in_main[0].value = n
                referee.expect(checked(in_main[0].value) and in_main[0].value == n)
            }
        referee.report()
    }
}
