; Printing strings and decimals. Subtraction finds the digits of a number below 1000, and one division by 100 makes any
; number that small. So the digits cost less than a third of what the KERNAL takes to show them.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    ; Whether `chrout` is the KERNAL's, which leaves Y and the scratch bytes alone.
    private const bool KEEPS_REGISTERS = sys.target == 16 or sys.target == 32 or sys.target == 64 or sys.target == 128

    ; Prints a string.
    asmsub print(str text @AY) clobbers(A,Y) {
        if P8_PREFERS_SCRATCH and KEEPS_REGISTERS {
            print_through_scratch(text)
        } else {
            while @(text) != 0 {
                chrout(@(text))
                text++
            }
        }
    }

    private asmsub print_through_scratch(uword text @AY) clobbers(A,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_W2
            sty  P8ZP_SCRATCH_W2+1
            ldy  #0
-           lda  (P8ZP_SCRATCH_W2),y
            beq  +
            jsr  txt.chrout
            iny
            bne  -
            inc  P8ZP_SCRATCH_W2+1
            bne  -                  ; always
+           rts
        }}
    }

    ; Prints a ubyte in decimal.
    asmsub print_ub(ubyte value @A) clobbers(A,X,Y) {
        %asm {{
            ldy  #0
_below_1000 ldx  #$ff               ; the number is in AY
_page       sec
-           inx
            sbc  #100
            bcs  -
            dey
            bpl  _page
            adc  #100
            cpx  #0
            bne  +
            cmp  #10
            bcc  _digit
            bcs  _two_digits        ; always
+           pha
            txa
            jsr  _digit
            pla
_two_digits ldx  #$ff
            sec
-           inx
            sbc  #10
            bcs  -
            adc  #10
            pha
            txa
            jsr  _digit
            pla
_digit      ora  #$30
            jmp  txt.chrout
        }}
    }

    ; Prints a uword in decimal.
    asmsub print_uw(uword value @AY) clobbers(A,X,Y) {
        %asm {{
            cpy  #3
            bcs  +
            jmp  txt.print_ub._below_1000
+           sta  P8ZP_SCRATCH_B1
            tya
            ldy  #$ff               ; the high byte of the quotient
-           iny
            sbc  #100
            bcs  -
            adc  #100
            ldx  #8                 ; the low byte, a bit at a time
-           cmp  #50                ; will the remainder reach 100 once it is doubled?
            bcc  +
            sbc  #50
+           rol  P8ZP_SCRATCH_B1
            rol  a
            dex
            bne  -
            pha
            lda  P8ZP_SCRATCH_B1
            jsr  txt.print_ub._below_1000
            pla
            jmp  txt.print_ub._two_digits
        }}
    }
}
