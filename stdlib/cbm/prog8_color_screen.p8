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
            move_colors(cbm.Colors + 1, cbm.Colors, 25, 0, 38, 40)
    }

    ; Moves the text one column right; the first column stays as it was.
    asmsub scroll_right(bool alsocolors @Pc) clobbers(A,X) {
        scroll_characters_right()
        if alsocolors
            move_colors(cbm.Colors, cbm.Colors + 1, 25, 38, 0, 40)
    }

    ; Moves the text one row up; the last row stays as it was.
    asmsub scroll_up(bool alsocolors @Pc) clobbers(A,X) {
        scroll_characters_up()
        if alsocolors
            move_colors(cbm.Colors + 40, cbm.Colors, 24, 39, 0, 40)
    }

    ; Moves the text one row down; the first row stays as it was.
    asmsub scroll_down(bool alsocolors @Pc) clobbers(A,X) {
        scroll_characters_down()
        if alsocolors
            move_colors(cbm.Colors + 920, cbm.Colors + 960, 24, 39, 0, -40)
    }

    ; Copies the columns from `first` to `last`, in that order, of rows that are `stride` apart.
    private sub move_colors(uword source, uword target, ubyte rows, ubyte first, ubyte last, word stride) {
        ubyte col
        repeat rows {
            if first < last {
                for col in first to last
                    target[col] = source[col]
            } else {
                for col in first downto last
                    target[col] = source[col]
            }
            source += stride as uword
            target += stride as uword
        }
    }
}
