; The 40 by 25 characters at cbm.Screen, on the C64, C128 and PET.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    const ubyte DEFAULT_WIDTH = 40
    const ubyte DEFAULT_HEIGHT = 25

    private uword[25] screen_rows = cbm.Screen to cbm.Screen + 960 step 40

    ; A PET with 80 columns has lines of over 64 characters, and no table of linked lines, whose first byte has bit 7.
    private sub is_wide() -> bool {
        return sys.target == 32 and @($d5) >= 64 and @($e0) < 128
    }

    private inline sub line_at(ubyte row) -> uword {
        return if is_wide() then screen_rows[row] << 1 | cbm.Screen else screen_rows[row]
    }

    ; Puts a screen code at a position.
    asmsub setchr(ubyte col @X, ubyte row @Y, ubyte character @A) clobbers(A,Y) {
        uword[25] @nosplit _screenrows = cbm.Screen to cbm.Screen + 960 step 40      ; for assembly, as in Prog8
        uword line = line_at(row)
        line[col] = character
    }

    ; The screen code at a position.
    asmsub getchr(ubyte col @A, ubyte row @Y) clobbers(Y) -> ubyte @A {
        uword line = line_at(row)
        return line[col]
    }

    ; Fills the screen with a screen code, leaving the colors.
    asmsub clear_screenchars(ubyte character @A) clobbers(Y) {
        %asm {{
            ldy  #250
-           sta  cbm.Screen-1,y
            sta  cbm.Screen+249,y
            sta  cbm.Screen+499,y
            sta  cbm.Screen+749,y
            dey
            bne  -
            rts
        }}
    }

    private asmsub scroll_characters_left() clobbers(A,X) {
        %asm {{
            ldx  #0
_column
            .for line = 0, line < 25, line += 1
            lda  cbm.Screen+40*line+1,x
            sta  cbm.Screen+40*line,x
            .next
            inx
            cpx  #39
            beq  +
            jmp  _column
+           rts
        }}
    }

    private asmsub scroll_characters_right() clobbers(A,X) {
        %asm {{
            ldx  #38
_column
            .for line = 0, line < 25, line += 1
            lda  cbm.Screen+40*line,x
            sta  cbm.Screen+40*line+1,x
            .next
            dex
            bmi  +
            jmp  _column
+           rts
        }}
    }

    private asmsub scroll_characters_up() clobbers(A,X) {
        %asm {{
            ldx  #39
_column
            .for line = 1, line < 25, line += 1
            lda  cbm.Screen+40*line,x
            sta  cbm.Screen+40*(line-1),x
            .next
            dex
            bmi  +
            jmp  _column
+           rts
        }}
    }

    private asmsub scroll_characters_down() clobbers(A,X) {
        %asm {{
            ldx  #39
_column
            .for line = 24, line > 0, line -= 1
            lda  cbm.Screen+40*(line-1),x
            sta  cbm.Screen+40*line,x
            .next
            dex
            bmi  +
            jmp  _column
+           rts
        }}
    }
}
