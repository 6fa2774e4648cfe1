; expected from: working through the program
; What a declaration says holds, whatever stands behind it: a value is a copy, and a list's items give their type.
%import algo
%import fixed
%import fmt
%zeropage basicsafe

main {
    struct Vec { word x, y }
    const Vec HOME = [1, 2]
    const Vec AWAY = [3, 4]
    const fixed.q8 HALF = 0.5
    Vec[] left = [[1, 0], [5, 0]]
    Vec[] right = [[3, 0], [4, 0]]
    Vec at = [1, 0]

    overload first(T value, word unused) -> word generic(T)
    case first(const ref Vec value, word unused) -> word { return value.x }
    case <(const ref Vec a, const ref Vec b) -> bool { return a.x < b.x }

    sub moved() -> word {
        at.x = 9
        return 0
    }

    sub before(const ref ubyte seen, ref ubyte changed) -> ubyte {
        changed++
        return seen
    }
    sub by_value(sub(ubyte, ref ubyte) -> ubyte action) -> ubyte {
        ubyte n = 1
        return action(n, n)
    }
    sub by_reference(sub(const ref ubyte, ref ubyte) -> ubyte action) -> ubyte {
        ubyte n = 1
        return action(n, n)
    }

    sub start() {
        ubyte @shared one = 1
        fmt.line(first(at, moved()))
        fmt.line(by_value(before))
        fmt.line(by_reference(before))
        fmt.line(left[one] > right[one - 1])
        fmt.line(left[one - 1] >= right[one])
        fmt.line(right[one] <= at)
        fmt.line(0.5 in [HALF, 2])
        fmt.line([3, 4] in [HOME, AWAY])
        fmt.line([3, 2] in [HOME, AWAY])
        algo.fill(slice(memory("cells", 300, 0), 300), 2)
        fmt.line(algo.maximum(slice(memory("cells"), 300)))
    }
}
