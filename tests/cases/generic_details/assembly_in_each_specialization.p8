; targets: c64
; Assembly names the locals of the specialization that it stands in, by their short or their full names.
%import fmt
%zeropage basicsafe
main {
    uword[] split = [1, 2]
    uword[] @nosplit whole = [3, 4]

    sub bump(T[] values) -> ubyte generic(T) {
        ubyte[1] calls
        T first = values[0]
        %asm {{
            inc  p8v_calls
            inc  p8b_main.p8s_bump.p8v_calls
            inc  p8s_bump.p8v_first
        }}
        values[0] = first
        return calls[0]
    }

    sub bump__uword() -> ubyte { return 99 }

    sub start() {
        fmt.line(bump(split))
        fmt.line(bump(whole))
        fmt.line(bump([7]))
        fmt.line(split[0] + whole[0])
        fmt.line(bump__uword())
    }
}

; expected from: working through the program, with the rules of docs/generics.md
