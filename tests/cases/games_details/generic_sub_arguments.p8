; Subs as arguments: nested, generic, overloaded and recursive ones, with refs, arrays and statics of their own.
; expected from: working through the program
%import fmt
%zeropage basicsafe

main {
    enum Suit { CLUBS, HEARTS, SPADES }
    struct Vec { word x, y }

    Suit[] suits = [Suit::SPADES, Suit::HEARTS]
    uword[] split_words = [1000, 2000]
    uword[] @nosplit packed_words = [30, 40]
    Vec[] points = [[1, 2], [3, 4]]

    sub twice(T n) -> T generic(T) { return n + n }
    sub next(ubyte n) -> ubyte { return n + 1 }
    sub last(T[] values) -> T generic(T) { return values[-1] }
    sub flipped(Vec v) -> Vec { return [v.y, v.x] }
    sub height(const ref Vec v) -> word { return v.y }
    sub width(Vec v) -> word { return v.x }
    sub measured(Vec v, sub(Vec) -> word measure) -> word { return measure(v) }
    sub seven() -> ubyte { return 7 }

    overload bump(ref T value) generic(T)
    case bump(ref ubyte value) { value-- }
    case bump(ref Vec value) { value.x += 100 }

    overload visit(T value, sub(ubyte) action) generic(T)
    case visit(uword value, sub(ubyte) action) {
        action(msb(value))
        action(lsb(value))
    }

    sub apply(sub(T) -> T step, T value) -> T generic(T) { return step(value) }
    sub each(T[] values, sub(T) action) generic(T) { for value in values  action(value) }
    sub each_again(T[] values, sub(T) action) generic(T) { each(values, action) }
    sub change(T[] values, sub(ref T) action) generic(T) { for ref value in values  action(value) }
    sub of_both(T[] a, T[] b, sub(T[]) -> T pick) -> T generic(T) { return pick(a) + pick(b) }

    sub total(T[] values, sub(const ref T) -> R measure) -> R generic(T, R) {
        R sum
        for ref value in values  sum += measure(value)
        return sum
    }

    sub repeated(ubyte times, sub(ubyte) -> ubyte step, ubyte value) -> ubyte {
        if times == 0  return value
        return step(repeated(times - 1, step, value))
    }

    sub calls(sub(ubyte) -> ubyte unused) -> ubyte {
        ubyte[1] count
        count[0]++
        return count[0]
    }

    sub calls_with_own(ref uword unused) -> ubyte {
        sub own(ubyte n) -> ubyte { return n }
        return calls(own)
    }

    sub indirectly(sub() -> ubyte source) -> ubyte {
        alias again = source
        sub inner() -> ubyte { return source() + again() }
        sub hides(ubyte source) -> ubyte { return source }
        return inner() + hides(1)
    }

    sub start() {
        ubyte limit = 3
        sub add_limit(ubyte n) -> ubyte { return n + limit }

        uword wide = apply(twice, 200)
        fmt.line(wide)
        fmt.line(apply(add_limit, 4))
        fmt.line(apply(flipped, [5, limit]).x)
        fmt.line(repeated(4, twice, 3))
        fmt.line(repeated(4, next, 3))
        fmt.line(calls(next) + calls(twice) + calls(main.next))
        fmt.line(indirectly(seven))
        fmt.line(of_both(split_words, packed_words, last))
        fmt.line(total(points, height))
        change(points, bump)
        fmt.line(points[1].x)
        change(suits, bump)
        each_again(suits, fmt.line)
        visit($0102, fmt.line)
        fmt.line(calls_with_own(wide) + calls_with_own(split_words[1]))
        fmt.line(total(points, width) + measured(points[0], height))
    }
}
