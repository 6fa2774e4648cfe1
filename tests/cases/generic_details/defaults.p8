; targets: virtual c64 qemu68k
; A variable with a default takes a receiver's type if the default widens to it.
%import algo
%import fmt
main {
    sub square(T n) -> R generic(T, R = T) {
        R wide = n
        return wide * wide
    }
    sub totals(T[] values) -> R, R generic(T, R = T) {
        R sum = algo.sum(values)
        return sum, sum + sum
    }
    sub total(T[] values) -> long generic(T) { return algo.sum(values) }

    ubyte[] bytes = [200, 100, 250]
    byte[] signed = [-100, -100, -100]
    uword[] words = [60000, 60000]

    sub start() {
        ubyte n = 200
        uword wide = square(n)
        fmt.line(wide)
        fmt.line(square(n))
        fmt.line(square<ubyte, long>(n))
        fmt.line(square<uword>(n))
        word negative = algo.sum(signed)
        fmt.line(negative)
        negative += algo.sum(bytes)
        fmt.line(negative)
        wide = algo.sum(bytes) / len(bytes)
        fmt.line(wide)
        fmt.line(algo.sum(bytes) > 500)
        fmt.line(total(words))
        long doubled
        wide, doubled = 0, algo.sum(words) * 2
        fmt.line(doubled)
        long once
        once, doubled = totals(bytes)
        fmt.line(doubled - once)
    }
}

; expected from: working through the program, with the rules of docs/generics.md
