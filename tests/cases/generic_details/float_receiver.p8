; targets: virtual c64 qemu68k
; A float has room for any integer, and `/` stays an integer's division.
%import algo
%import floats
%import fmt
main {
    sub factorial(T n) -> T generic(T) {
        if n <= 1  return 1
        return n * factorial(n - 1)
    }
    ubyte[] bytes = [200, 100, 251]
    sub start() {
        float value = factorial(6)
        fmt.line(value as long)
        value = algo.sum(bytes) / 2
        fmt.line(value * 2 as long)
        fmt.line(algo.sum(bytes) * 0.5 * 2 as long)
    }
}

; expected from: working through the program, with the rules of docs/generics.md
