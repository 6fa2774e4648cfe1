; targets: c64
; Assembly and asmsubs find the flags of the statement before them, and leave alone those that they do not write.
%import textio
%zeropage basicsafe
main {
    ubyte @shared level = 3
    ubyte @shared result

    asmsub is_zero() -> ubyte @A {
        %asm {{
            beq  +
            lda  #0
            rts
+           lda  #1
            rts
        }}
    }

    sub show() {
        txt.print_ub(result)
        txt.spc()
        result = 0
    }

    sub start() {
        cmp(level, 4)
        %asm {{
            bpl  +
            bcs  +
            inc  p8v_result
+
        }}
        show()

        cmp(level, 3)
        result = is_zero()
        show()

        ubyte left = level - 3
        %asm {{
            bne  +
            inc  p8v_result
+
        }}
        show()

        left = level + 126
        %asm {{
            bvc  +
            inc  p8v_result
+
        }}
        show()

        left = level + 254
        %asm {{
            nop
        }}
        if_cs txt.print("c")
        txt.nl()
    }
}

; expected from: working through the program, with the 6502's instruction set
