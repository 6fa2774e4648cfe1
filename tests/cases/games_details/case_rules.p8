; expected from: the rules for cases, worked through
; Which case a literal operand picks, the order of evaluation, and min, max, clamp and abs on other types than integers.
%import fmt
%import floats
%zeropage basicsafe

main {
    type tenths = word
    type angle = ubyte
    enum Side { LEFT, RIGHT }

    struct Vec { word x, y }
    struct Money {
        word euros
        ubyte cents
    }
    struct Turn { angle from, target }

    case literal(float value) -> tenths {
        assert(value >= -100.0 and value <= 100.0)
        return (value * 10.0 as word) as tenths
    }
    case +(tenths a, tenths b) -> tenths { return (a as word) + (b as word) as tenths }
    case +(tenths a, Money b) -> Money { return [b.euros + (a as word) / 10, b.cents] }
    case -(tenths a) -> tenths { return -(a as word) as tenths }
    case <(tenths a, tenths b) -> bool { return (a as word) < (b as word) }
    case fmt.show(tenths value) { fmt.show(value as word) }

    ; Each tells which case it is.
    case *(tenths a, ubyte b) -> str { return "ubyte" }
    case *(tenths a, word b) -> str { return "word" }
    case *(tenths a, tenths b) -> str { return "tenths" }
    case *(word a, tenths b) -> str { return "word first" }
    case *(Vec a, tenths b) -> Vec { return [a.x * (b as word) / 10, a.y * (b as word) / 10] }
    case +(Vec a, Vec b) -> Vec { return [a.x + b.x, a.y + b.y] }
    case <<(Vec a, str text) -> str { return text }

    case literal(float value) -> Money { return [value as word, ((value - (value as word)) * 100.0 + 0.5) as ubyte] }
    case <(const ref Money a, const ref Money b) -> bool { return a.euros < b.euros }

    ; Angles are equal if they differ by half a turn.
    case ==(angle a, angle b) -> bool { return (a as ubyte) & 127 == (b as ubyte) & 127 }

    const tenths HALF = 0.5
    const tenths LOWEST = min(-HALF + -2, 0)
    const bool IS_MORE = HALF > LOWEST
    const Money PRICE = 12.34

    bool @shared yes = true
    word count

    sub next() -> tenths {
        count += 10
        return count as tenths
    }
    sub pay() -> Money {
        count++
        return [count, 0]
    }
    sub same(T value) -> T generic(T) { return value }

    sub start() {
        tenths speed = 1.5
        Side side = Side::RIGHT
        fmt.line(speed * 2)
        fmt.line(speed * -2)
        fmt.line(speed * 300)
        fmt.line(speed * 0.5)
        fmt.line(2 * speed)
        fmt.line(0.5 * speed)
        fmt.line(speed * side)
        fmt.line(speed * same(300))
        fmt.line((speed + 1000).euros)

        Vec at = [10, 20]
        at *= 1.5
        at += [1, 2]
        assert([16, 32] == at and at + [1, 1] != at)
        assert(at == (if yes then [16, 32] else []))
        fmt.line(at << "text")

        speed += if yes then 0.5 else if not yes then 1 else -1
        assert_eq(speed, 2)
        assert(speed > (if yes then 1 else 3))
        fmt.line(if yes then 7 else speed)
        fmt.line(LOWEST)
        assert(IS_MORE and PRICE.cents == 34)

        ; Each operand is evaluated once, and the left one first.
        fmt.line(next() > next())
        fmt.line(min(next(), next()))
        fmt.line(clamp(next(), next(), next()))
        fmt.line(abs(-next()))
        fmt.line(pay() > pay())
        fmt.line(max(pay(), pay()).euros)
        fmt.line(min(PRICE, 12.99).cents)

        angle east = 0 as angle
        Turn turn = [128 as angle, 5 as angle]
        assert(east == (128 as angle) and east in [1 as angle, 128 as angle] and turn == [east, 133 as angle])

        float @shared real = 2.5
        assert(min(real, 1) == 1.0 and max(real, count) == 84.0 and clamp(real, 0.5, 2.25) == 2.25 and max(0.5, 1) == 1)
    }
}
