; The 40 by 25 characters at cbm.Screen, on the C64, C128 and PET.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    const ubyte DEFAULT_WIDTH = 40
    const ubyte DEFAULT_HEIGHT = 25
    private const bool MAY_BE_WIDE = sys.target == 32

    private uword[25] screen_rows = cbm.Screen to cbm.Screen + 960 step 40

    ; A PET with 80 columns has lines of over 64 characters, and no table of linked lines, whose first byte has bit 7.
    private sub is_wide() -> bool {
        return @($d5) >= 64 and @($e0) < 128
    }

    ; The address of a row of either width, from that of a row of 40.
    private sub fit_to_width(uword line) -> uword {
        return if is_wide() then line << 1 | cbm.Screen else line
    }

    ; Puts a screen code at a position.
    asmsub setchr(ubyte col @X, ubyte row @Y, ubyte character @A) clobbers(A,Y) {
        uword[25] @nosplit _screenrows = cbm.Screen to cbm.Screen + 960 step 40      ; for assembly, as in Prog8
        uword line = screen_rows[row]
        if MAY_BE_WIDE
            line = fit_to_width(line)
        line[col] = character
    }

    ; The screen code at a position.
    asmsub getchr(ubyte col @A, ubyte row @Y) clobbers(Y) -> ubyte @A {
        uword line = screen_rows[row]
        if MAY_BE_WIDE
            line = fit_to_width(line)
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
