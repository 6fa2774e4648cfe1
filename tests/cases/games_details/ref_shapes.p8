; expected from: working through the program
; Refs reach every kind of place from every kind of sub, more places than get copies of their own.
%import fmt
%zeropage basicsafe

main {
    struct Vec { word x, y }
    struct Body {
        Vec at
        ubyte[3] marks
    }

    Body[3] loose
    Body[3] @nosplit packed
    Body single
    uword[300] long_split
    ubyte a, b, c, d, e, f, g, h
    str word_text = "abc"
    ubyte[2][3] grid

    sub bump(ref ubyte n) {
        ubyte[1] calls
        calls[0]++
        repeat 2 {
            if n == 255  n = 0
            if n == 254  n = 0
            if n == 253  n = 0
        }
        n += calls[0]
    }

    sub push(ref Vec at, word by) { at.x += by }
    sub touch(ref Body body) {
        push(body.at, 5)
        bump(body.marks[1])
        ref Vec at = body.at
        at.y = at.x * 2
    }

    sub double_all(T[] values) generic(T) {
        for ref value in values  twice(value)
    }
    sub twice(ref T value) generic(T) { value += value }

    ; Its own array goes into the recursion.
    sub descend(ref Vec at, ubyte depth) {
        Vec[2] own
        at.x++
        if depth != 0  descend(own[1], depth - 1)
        if depth == 3  fmt.line(own[1].x)
    }

    sub sum_down(const ref Vec at) -> word {
        if at.x == 0  return at.y
        return sum_down([at.x - 1, at.y]) + at.x
    }

    sub same_down(const ref Vec at, ubyte depth) -> word {
        if depth == 0  return at.y
        return same_down(at, depth - 1) + 1
    }

    sub fill_from(ref ubyte cell, ubyte row) reentrant {
        if row != 0  fill_from(grid[row - 1][1], row - 1)
        cell = row + 40
    }

    sub outer(ref word total) {
        sub inner() { total += 3 }
        inner()
        defer total *= 2
        inner()
    }

    sub with_local() -> word {
        Vec own = [1, 2]
        word count = 4
        push(own, 10)
        outer(count)
        return own.x + count
    }

    sub start() {
        ubyte @shared i = 2
        bump(a)  bump(b)  bump(c)  bump(d)  bump(e)  bump(f)  bump(g)  bump(h)
        fmt.line(a + b + c + d + e + f + g + h)
        touch(loose[i])
        touch(packed[i])
        touch(single)
        ^^Body pointer_to = &&packed[0]
        touch(pointer_to[1])
        fmt.line(loose[2].marks)
        fmt.line(packed[2].marks[1] + single.marks[1] + packed[1].marks[1])
        fmt.line(loose[2].at.y + packed[2].at.y + single.at.y + packed[1].at.y)

        long_split[299] = 300
        twice(long_split[i + $0129])
        double_all(long_split)
        fmt.line(long_split[299])
        double_all(loose[i].marks)
        fmt.line(loose[2].marks)

        descend(single.at, 3)
        fmt.line(sum_down([4, 100]))
        fmt.line(same_down([0, 7], 3))
        fill_from(grid[1][2], 1)
        fmt.line(grid[0][1] + grid[1][2])
        fmt.line(with_local())

        for ref letter in word_text  letter++
        fmt.line(word_text)
        ubyte n
        for ref mark in single.marks step -1 {
            n++
            mark = n
        }
        fmt.line(single.marks)
        for const ref uword wide in single.marks  fmt.show(wide * 300)
        for const ref k in 1 to 3  fmt.show(k)
        fmt.line("")

        ; A ref hides other names only up to its closing brace.
        if i == 2 {
            ref ubyte a = b
            a = 77
            var seen = a
            fmt.line(seen)
        }
        fmt.line(a)
        const ref word copied = b + 1
        b = 0
        fmt.line(copied)
    }
}
