; expected from: working through the program
; Structs too large for separate values are copied through memory, and still behave as values.
%import fmt
%zeropage basicsafe

main {
    struct Row {
        ubyte tag
        uword[14] cells
    }
    struct Pair { Row left, right }
    struct Page {
        ubyte[299] text
        uword sum
    }

    Row shared
    Row[3] rows
    Row[2] @nosplit packed
    Page page
    ubyte @shared one = 1

    sub row_of(ubyte tag) -> Row {
        Row row
        row.tag = tag
        for ubyte i in 0 to 13  row.cells[i] = (tag as uword) * 100 + i
        return row
    }

    sub show(Row row) {
        fmt.show(row.tag)
        fmt.show(" ")
        fmt.line(row.cells[0] + row.cells[13])
    }

    sub spoil() -> ubyte {
        shared = row_of(9)
        return 3
    }

    sub first_of(Row row, ubyte extra) -> ubyte { return row.tag * 10 + extra }
    sub tags(Row a, Row b) -> ubyte { return a.tag * 10 + b.tag }

    sub turn(Row a, Row b, ubyte times) -> ubyte {
        if times == 0  return a.tag * 10 + b.tag
        return turn(b, a, times - 1)
    }

    sub both(ubyte tag) -> Row, ubyte, Row { return row_of(tag), 77, row_of(tag + 1) }
    sub crossed() -> Row, Row { return shared, row_of(6) }

    sub deferring(ubyte tag) -> Row {
        defer shared = row_of(8)
        shared = row_of(tag)
        return shared
    }

    sub nested(Row row, ubyte depth) -> Row reentrant {
        Row own = row
        own.tag += depth
        if depth == 0  return own
        Row inner = nested(own, depth - 1)
        inner.cells[0] += own.tag
        return inner
    }

    sub pending(ubyte depth) -> Row {
        if depth == 0  return row_of(1)
        ; The first argument waits through the recursion.
        return row_of(tags(row_of(depth), pending(depth - 1)) % 50)
    }

    sub same(T value) -> T generic(T) { return value }

    sub total(T[] values) -> uword generic(T) {
        uword sum = 0
        for value in values  sum += value
        return sum
    }

    sub start() {
        shared = row_of(2)
        fmt.line(first_of(shared, spoil()))
        fmt.line(tags(row_of(4), row_of(5)))
        fmt.line(turn(row_of(1), row_of(2), 3))

        Row a, b
        ubyte middle
        a, middle, b = both(3)
        show(a)
        show(b)
        fmt.line(middle)
        a, b = crossed()
        fmt.line(tags(a, b))
        show(deferring(7))
        show(shared)

        Pair pair = [row_of(1), row_of(2)]
        pair = [pair.right, pair.left]
        fmt.line(tags(pair.left, pair.right))
        show(if one == 1 then pair.left else row_of(5))
        show(if one == 0 then pair.left else row_of(5))
        fmt.line(row_of(3).cells[row_of(one).tag])
        fmt.line(total(row_of(1).cells))
        uword sum = 0
        for cell in row_of(2).cells  sum += cell + row_of(1).tag
        fmt.line(sum)

        show(nested(row_of(1), 2))
        fmt.line(pending(2).tag)

        rows[one] = row_of(4)
        rows[2] = [5, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]]
        packed[one] = rows[one]
        swap(rows[0], packed[one])
        swap(rows[one], rows[2])
        for row in rows  show(row)
        show(packed[one])
        fmt.line(rows[0] == rows[2])
        fmt.line(rows[0] == row_of(4))
        rows[0].cells[13]++
        fmt.line(rows[0] != rows[2])
        fmt.line(row_of(4) in rows)
        fmt.line(row_of(5) in rows)
        fmt.line(packed[one] == [])

        page.text[298] = 42
        page.sum = 1000
        Page other = same(page)
        page = []
        fmt.line(other.text[298] + other.sum)
        fmt.line(page.text[298] + page.sum)
        fmt.line(page == other)
    }
}
