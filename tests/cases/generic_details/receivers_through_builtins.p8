; targets: virtual c64 qemu68k
; min, max, clamp and abs pass their receiver on. The builtins that take a number apart give it room.
%import algo
%import fmt
main {
    ubyte[] scores = [200, 200]
    byte[] steps = [-100, -100, -100]
    sub factorial(T n) -> T generic(T) { return if n <= 1 then 1 else n * factorial(n - 1) }

    sub start() {
        uword result = max(factorial(6), 3)
        fmt.line(result)
        result = min(algo.sum(scores), 250)
        fmt.line(result)
        result = clamp(algo.sum(scores), 150, 255) + 1
        fmt.line(result)
        result = abs(algo.sum(steps))
        fmt.line(result)
        fmt.line(msb(factorial(6)))
        fmt.line(msw(factorial(10)))
        fmt.line(lsw(algo.sum(scores)))
        fmt.line(sqrt(algo.sum(scores)))
        fmt.line(sgn(algo.sum([-100, -100])))
        ubyte small = max(factorial(4), 3)
        fmt.line(small)
    }
}

; expected from: working through the program, with the rules of docs/generics.md
