; The colors of the VIC-II's text screen, on the C64 and C128.
%option no_symbol_prefixing, ignore_unused
%import prog8_screen
%import prog8_cursor

txt {
    %option merge

    private const uword TO_COLORS = cbm.Colors - cbm.Screen

    ; Sets the color of text printed from now on.
    sub color(ubyte txtcol) {
        cbm.COLOR = txtcol
    }

    ; Sets the color at a position.
    asmsub setclr(ubyte col @X, ubyte row @Y, ubyte color @A) clobbers(A,Y) {
        uword[25] @nosplit _colorrows = cbm.Colors to cbm.Colors + 960 step 40       ; for assembly, as in Prog8
        uword line = screen_rows[row] + TO_COLORS
        line[col] = color
    }

    ; The color at a position.
    asmsub getclr(ubyte col @A, ubyte row @Y) clobbers(Y) -> ubyte @A {
        uword line = screen_rows[row] + TO_COLORS
        return line[col] & 15
    }

    ; Puts a screen code and a color at a position.
    sub setcc(ubyte col, ubyte row, ubyte character, ubyte charcolor) {
        uword line = screen_rows[row]
        line[col] = character
        line += TO_COLORS
        line[col] = charcolor
    }

    ; Gives every character one color.
    asmsub clear_screencolors(ubyte color @A) clobbers(Y) {
        %asm {{
            ldy  #250
-           sta  cbm.Colors-1,y
            sta  cbm.Colors+249,y
            sta  cbm.Colors+499,y
            sta  cbm.Colors+749,y
            dey
            bne  -
            rts
        }}
    }

    ; Fills the screen with a screen code and a color.
    asmsub fill_screen(ubyte character @A, ubyte color @Y) clobbers(A) {
        clear_screencolors(color)
        clear_screenchars(character)
    }

    ; Moves the text one column left; the last column stays as it was.
    asmsub scroll_left(bool alsocolors @Pc) clobbers(A,X,Y) {
        scroll_characters_left()
        if alsocolors
            scroll_colors_left()
    }

    ; Moves the text one column right; the first column stays as it was.
    asmsub scroll_right(bool alsocolors @Pc) clobbers(A,X) {
        scroll_characters_right()
        if alsocolors
            scroll_colors_right()
    }

    ; Moves the text one row up; the last row stays as it was.
    asmsub scroll_up(bool alsocolors @Pc) clobbers(A,X) {
        scroll_characters_up()
        if alsocolors
            scroll_colors_up()
    }

    ; Moves the text one row down; the first row stays as it was.
    asmsub scroll_down(bool alsocolors @Pc) clobbers(A,X) {
        scroll_characters_down()
        if alsocolors
            scroll_colors_down()
    }

    private asmsub scroll_colors_left() clobbers(A,X) {
        %asm {{
            ldx  #0
_column
            .for line = 0, line < 25, line += 1
            lda  cbm.Colors+40*line+1,x
            sta  cbm.Colors+40*line,x
            .next
            inx
            cpx  #39
            beq  +
            jmp  _column
+           rts
        }}
    }

    private asmsub scroll_colors_right() clobbers(A,X) {
        %asm {{
            ldx  #38
_column
            .for line = 0, line < 25, line += 1
            lda  cbm.Colors+40*line,x
            sta  cbm.Colors+40*line+1,x
            .next
            dex
            bmi  +
            jmp  _column
+           rts
        }}
    }

    private asmsub scroll_colors_up() clobbers(A,X) {
        %asm {{
            ldx  #39
_column
            .for line = 1, line < 25, line += 1
            lda  cbm.Colors+40*line,x
            sta  cbm.Colors+40*(line-1),x
            .next
            dex
            bmi  +
            jmp  _column
+           rts
        }}
    }

    private asmsub scroll_colors_down() clobbers(A,X) {
        %asm {{
            ldx  #39
_column
            .for line = 24, line > 0, line -= 1
            lda  cbm.Colors+40*(line-1),x
            sta  cbm.Colors+40*line,x
            .next
            dex
            bmi  +
            jmp  _column
+           rts
        }}
    }
}
