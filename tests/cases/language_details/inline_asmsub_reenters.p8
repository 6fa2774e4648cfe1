; targets: qemu68k
; expected from: worked through: the three activations of f give 200, 300 and 1
; The result of g() lives across an inline asmsub that runs f again.
%import textio
main {
    ubyte @shared depth
    uword @shared seed = 100
    inline asmsub again() -> uword @D0 {
        %asm {{
            jsr p8b_main.p8s_f
        }}
    }
    sub g() -> uword {
        seed += 100
        return seed
    }
    sub f() -> uword {
        depth++
        if depth == 3
            return 1
        return g() + again()
    }
    sub start() {
        txt.print_uw(f())
    }
}
