; Assembly and compiled code hand floats to each other in FAC1 and FAC2.
; expected from: arithmetic
%import textio
%import floats
%zeropage basicsafe

main {
    float @shared three = 3
    float @shared five = 5
    ubyte @shared depth

    asmsub difference(float left @FAC2, float right @FAC1) -> float @FAC1 {
        %asm {{
            jmp  floats.FSUBT
        }}
    }

    sub negated(float value) -> float {
        %asm {{
            lda  #<p8v_value
            ldy  #>p8v_value
            jsr  floats.MOVFM
            jmp  floats.NEGOP
        }}
    }

    sub fifteen() -> float {
        defer depth++
        return three * five
    }

    ; Its parameter is static, so the innermost call's value is what remains.
    sub nested(float value) -> float {
        depth--
        if depth == 0
            return value
        return value * 2 + nested(value + 1)
    }

    sub start() {
        floats.print(difference(three * five, three + five))
        txt.nl()
        float copy = five
        floats.print(three * three - negated(copy + 1))
        txt.nl()
        %asm {{
            jsr  p8s_fifteen
            jsr  floats.print
            jsr  txt.nl
            lda  #<p8v_three
            ldy  #>p8v_three
            jsr  floats.MOVFM
            lda  #<p8v_five
            ldy  #>p8v_five
            jsr  floats.CONUPK
            jsr  floats.pow
            jsr  floats.round
            jsr  floats.print
            jsr  txt.nl
        }}
        depth = 3
        floats.print(nested(three))
        txt.nl()
        floats.print(floats.maxf(three, five - 1) + floats.minf(three * five, five) + floats.ceil(five / three))
    }
}
