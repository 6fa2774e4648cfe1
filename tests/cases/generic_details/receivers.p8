; targets: virtual c64 qemu68k
; Every place that expects an integer type gives it to a call that only literals bind. 6! is 720, or 208 in a ubyte.
%import fmt
main {
    sub factorial(T n) -> T generic(T) {
        if n <= 1  return 1
        return n * factorial(n - 1)
    }
    sub larger(T a, T b) -> T generic(T) { return if a > b then a else b }
    sub plain(uword value) { fmt.line(value) }
    sub returned() -> long { return factorial(10) }
    sub two() -> ubyte, uword { return factorial(5), factorial(6) }
    struct Holder { uword value }

    const SIX = 6
    uword at_block_level = factorial(SIX)
    uword[2] table
    ^^Holder holder = []

    sub start() {
        fmt.line(at_block_level)
        plain(factorial(6))
        fmt.line(returned())
        var small, large = two()
        fmt.line(large - small)
        table[1] = factorial(6) + 1
        fmt.line(table[1])
        holder.value = 2 * factorial(6) / factorial(3)
        fmt.line(holder.value)
        uword total = 1
        total += factorial(6)
        fmt.line(total)
        fmt.line(total - factorial(6))
        fmt.line(factorial(6) < total and factorial(6) == 720)
        total = larger(factorial(6), factorial(factorial(3)) - 1)
        fmt.line(total)
        fmt.line(larger(total - 20, factorial(6)))
        total = if total > 0 then factorial(7) else 0
        fmt.line(total)
        word negative = -factorial(6)
        fmt.line(negative)
        pokew(&&holder.value, factorial(8))
        fmt.line(holder.value)
        fmt.line(720 in factorial(6) to total)
        uword first, second
        first = second = factorial(6)
        fmt.line(first + second)

        ; These expect nothing.
        var open = factorial(6)
        fmt.line(open)
        fmt.line(factorial(6))
        fmt.line(factorial(6) as uword)
    }
}

; expected from: working through the program, with the rules of docs/generics.md
