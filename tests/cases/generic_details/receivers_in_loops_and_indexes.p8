; targets: virtual c64 qemu68k
; A loop's bounds, a count and a pointer's index have room for 6! = 720.
%import fmt
main {
    sub factorial(T n) -> T generic(T) {
        if n <= 1  return 1
        return n * factorial(n - 1)
    }
    sub start() {
        uword count = 0
        for uword i in 1 to factorial(6)
            count++
        fmt.line(count)
        uword j
        for j in factorial(6) downto 701
            count++
        fmt.line(count)
        repeat factorial(6)
            count++
        fmt.line(count)

        ^^ubyte bytes = memory("bytes", 800, 1)
        bytes[208] = 1
        bytes[720] = 2
        fmt.line(bytes[factorial(6)])
        fmt.line(@(bytes + factorial(6)))
        for j in 0 to 1000 step factorial(6)
            fmt.line(j)
    }
}

; expected from: working through the program, with the rules of docs/generics.md
