; Each sum is the distance between a / b and `near`. That equals `gap` only if the quotient is rounded before it is used.
; expected from: Prog8's builds, run on the ROMs of the C64 and the X16
%import textio
%import floats
%zeropage basicsafe

main {
    float @shared a = 1
    float @shared b = 3
    float @shared near
    float @shared gap
    float @shared minus_near
    float[2] nears
    ubyte @shared calls

    sub show(str name, float sum) {
        txt.print(name)
        txt.print(if abs(sum) == gap then ": rounded\n" else ": kept\n")
    }

    sub quotient() -> float {
        calls++
        return a / b
    }

    sub stored_quotient() -> float {
        float value = a / b
        calls++
        return value
    }

    sub negative() -> float {
        calls++
        return minus_near
    }

    sub start() {
        near = 0.3333
        gap = a / b
        calls = 0
        gap -= near
        minus_near = -near
        nears[1] = near
        ubyte @shared one = 1

        show("minuend", a / b - near)
        show("subtrahend", near - a / b)
        show("left of a sum", a / b + minus_near)
        show("right of a sum", minus_near + a / b)
        show("beside an element", nears[one] - a / b)
        show("beside a product", near * a - a / b)
        show("before a product", a / b + minus_near * a)
        show("after a product", minus_near * a + a / b)
        show("result", near - quotient())
        show("result in a variable", near - stored_quotient())
        show("before a call", quotient() + negative())
        show("arm of an if", near - (if one == 1 then a / b else b))
        show("under abs", near - abs(a / b))

        float kept = a / b
        show("variable", near - kept)
        kept = near
        kept -= a / b
        show("in place", kept)
    }
}
