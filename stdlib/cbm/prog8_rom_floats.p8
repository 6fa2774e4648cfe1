; Ways into and out of the BASIC ROM's accumulator, FAC1, for assembly that calls the ROM's routines.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import shared_floats_functions

floats {
    %option merge

    private float @scratch transfer

    private sub load(float value) {
        transfer = value
        MOVFM(&transfer)
    }

    private sub truncated() -> uword {
        MOVMF(&transfer)
        return lsw(transfer as long)
    }

    ; FAC1 as a word.
    asmsub AYINT2() clobbers(X) -> word @AY {
        return truncated() as word
    }

    ; FAC1 as a uword.
    asmsub GETADRAY() clobbers(X) -> uword @AY {
        return truncated()
    }

    ; Puts a word in FAC1.
    asmsub GIVAYFAY(uword value @AY) clobbers(A,X,Y) {
        GIVAYF(lsb(value), msb(value))
    }

    ; Puts a uword in FAC1.
    asmsub GIVUAYFAY(uword value @AY) clobbers(A,X,Y) {
        load(value as float)
    }

    private asmsub load_long(uword address @AY) clobbers(A,X,Y) {
        load(peekl(address) as float)
    }

    ; Puts the long at the address in A and Y in FAC1.
    asmsub internal_long_AY_to_FAC() {
        %asm {{
            jmp  floats.load_long
        }}
    }

    ; FAC1 as a word.
    asmsub cast_FAC1_as_w_into_ay() clobbers(X) -> word @AY {
        return truncated() as word
    }

    ; FAC1 as a uword, its high byte first.
    asmsub cast_FAC1_as_uw_into_ya() clobbers(X) -> ubyte @A, ubyte @Y {
        uword value = truncated()
        return msb(value), lsb(value)
    }

    ; Copies the float that P8ZP_SCRATCH_W1 points at.
    asmsub copy_float(uword target @AY) clobbers(A,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_W2
            sty  P8ZP_SCRATCH_W2+1
            ldy  #4
-           lda  (P8ZP_SCRATCH_W1),y
            sta  (P8ZP_SCRATCH_W2),y
            dey
            bpl  -
            rts
        }}
    }
}
