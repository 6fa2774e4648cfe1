; targets: virtual c64 qemu68k
; A parameter, a variable, a struct or a nested generic's variable hides a type variable, and only in its own sub.
%import fmt
main {
    sub outer(T value) generic(T) {
        alias Same = T
        sub by_parameter(ubyte T) -> ubyte { return T + sizeof(T) }
        sub by_variable() -> uword {
            uword T = 500
            return T
        }
        sub by_generic(T inner) -> ubyte generic(T) { return sizeof(T) }
        sub unhidden(T[] values) -> uword { return len(values) * sizeof(Same) }

        T[3] three
        fmt.line(by_parameter(7))
        fmt.line(by_variable())
        fmt.line(by_generic(true))
        fmt.line(unhidden(three))
    }
    sub start() { outer(100000) }
}

; expected from: working through the program, with the rules of docs/generics.md
