; targets: virtual c64 qemu68k
; Generics, cases and the subs nested in them have their own scalars on each call.
%import fmt
main {
    sub fibonacci(T n) -> T generic(T) {
        if n < 2  return n
        T first = fibonacci(n - 1)
        return first + fibonacci(n - 2)
    }

    overload digits(T value) generic(T)
    case digits(uword value) {
        if value >= 10  digits(value / 10)
        fmt.show(value % 10)
        fmt.show(".")
    }

    sub sum_from(T[] values, uword index) -> T generic(T) {
        if index == len(values)  return 0
        return sum_from(values, index + 1) + values[index]
    }

    sub triangle(T n) -> T generic(T) {
        sub step(T k) -> T {
            if k == 0  return 0
            return step(k - 1) + k
        }
        return step(n)
    }

    uword[] words = [1000, 200, 30]
    sub start() {
        uword result = fibonacci(15)
        fmt.line(result)
        digits(result)
        fmt.line(sum_from(words, 0))
        result = triangle(25)
        fmt.line(result)
    }
}

; expected from: working through the program, with the rules of docs/generics.md
