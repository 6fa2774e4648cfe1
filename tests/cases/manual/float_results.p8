; targets: virtual virtual32 c64 qemu68k
; Floats as several results, on the stack, and in arrays and fields that a loop changes.
%import textio
%zeropage basicsafe
%import floats

main {
    struct Body {
        ubyte kind
        float mass
    }
    float[3] weights = [0.5, 1.5, 2.25]

    sub start() {
        float half, double = both(7.0)
        show(half * 10)
        show(double)
        pushf(half)
        half = 0
        show(popf() * 2)
        ^^Body body = [1, 100.0]
        for ubyte i in 0 to 2 {
            weights[i] *= 4
            body.mass -= weights[i]
        }
        show(body.mass)
        swap(weights[0], body.mass)
        show(weights[0] - body.mass)
        show(6.0 in weights)
        txt.nl()
    }

    sub both(float value) -> float, float {
        return value / 2, value * 2
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
