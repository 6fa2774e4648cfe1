; targets: virtual c64 qemu68k
; Arrays, strings, struct instances and a nested sub's statics are one for both layouts, and apart for another type.
%import fmt
main {
    struct Tally { ubyte count }
    uword[] split = [1, 2]
    uword[] @nosplit whole = [3, 4]
    word[] other = [5, 6]

    sub visit(T[] values) generic(T) {
        T[2] sums
        str text = "a"
        ^^Tally tally = [10]
        sub count() -> ubyte {
            ubyte[1] calls
            calls[0]++
            return calls[0]
        }

        sums[1] += values[0]
        text[0]++
        tally.count++
        fmt.show(sums[1])
        fmt.show(text)
        fmt.show(tally.count)
        fmt.line(count())
    }

    overload touch(T value) -> ubyte generic(T)
    case touch(uword[] values) -> ubyte {
        ubyte[1] calls
        calls[0]++
        return calls[0]
    }

    sub start() {
        visit(split)
        visit(whole)
        visit(other)
        visit(split)
        fmt.show(touch(split))
        fmt.line(touch(whole))
    }
}

; expected from: working through the program, with the rules of docs/generics.md
