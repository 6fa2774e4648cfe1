; One sub for every type. The compiler makes a copy for each type that it is called with, so nothing is decided at run
; time. To see the copies:  poly8 build examples/generics.p8 --target c64 --emit ast
%import textio
%import fmt
%zeropage basicsafe

main {
    sub larger(T a, T b) -> T generic(T) {
        return if a > b then a else b
    }

    ; T[] takes an array of any length, and knows that length.
    sub largest(T[] values) -> T generic(T) {
        T best = values[0]
        for value in values
            best = larger(best, value)
        return best
    }

    ; A ref is another name for the caller's variable or element.
    sub exchange(ref T a, ref T b) generic(T) {
        T held = a
        a = b
        b = held
    }

    ; A generic has its own variables on each recursive call.
    sub factorial(T n) -> T generic(T) {
        if n <= 1
            return 1
        return n * factorial(n - 1)
    }

    ubyte[] lives = [3, 9, 4]
    word[] heights = [-430, 8848, 0, 4808]
    long[] scores = [125000, 990000, 70000]

    sub start() {
        fmt.labelled("most lives", largest(lives))
        fmt.labelled("highest peak", largest(heights))
        fmt.labelled("best score", largest(scores))

        exchange(scores[0], scores[2])
        fmt.labelled("scores", scores)

        fmt.labelled("5! in a byte", factorial(5))
        fmt.labelled("12! in a long", factorial<long>(12))
    }
}
