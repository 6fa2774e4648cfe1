; Text on the screen and from the keyboard. The PET has no colors, and the routines for them are for portability.
%option no_symbol_prefixing, ignore_unused
%import shared_cbm_textio_functions
%import prog8_screen

txt {
    ; Prints a character.
    extsub $ffd2 = chrout(ubyte character @A)

    ; Selects the character set with small letters.
    sub lowercase() {
        pet.via1pcr = 14
    }

    ; Selects the character set with capitals and graphics.
    sub uppercase() {
        pet.via1pcr = 12
    }

    ; Sounds the bell.
    sub bell() {
        chrout(7)
    }

    ; The number of columns.
    asmsub width() clobbers(X,Y) -> ubyte @A {
        return if is_wide() then 80 else DEFAULT_WIDTH
    }

    ; The number of rows.
    asmsub height() clobbers(X,Y) -> ubyte @A {
        return DEFAULT_HEIGHT
    }

    ; The number of columns and of rows.
    asmsub size() clobbers(A) -> ubyte @X, ubyte @Y {
        return width(), DEFAULT_HEIGHT
    }

    ; Moves the cursor; the top left is 0, 0.
    asmsub plot(ubyte col @Y, ubyte row @X) {
        &uword cursor_line = $c4
        cursor_line = fit_to_width(screen_rows[row])
        cbm.CURS_X = col
        cbm.CURS_Y = row
    }

    ; Moves the cursor to a column of its row.
    asmsub column(ubyte col @A) {
        cbm.CURS_X = col
    }

    ; Moves the cursor to a row, in the same column.
    asmsub row(ubyte rownum @A) {
        plot(get_column(), rownum)
    }

    ; The cursor's column.
    asmsub get_column() -> ubyte @A {
        return cbm.CURS_X
    }

    ; The cursor's row.
    asmsub get_row() -> ubyte @A {
        return cbm.CURS_Y
    }

    ; The cursor's column and row.
    asmsub get_cursor() -> ubyte @X, ubyte @Y {
        return cbm.CURS_X, cbm.CURS_Y
    }

    ; Waits for a key and returns it.
    asmsub waitkey() -> ubyte @A {
        repeat {
            ubyte key = cbm.GETIN2()
            if key != 0
                return key
        }
    }

    ; Puts a screen code at a position.
    asmsub setcc(ubyte col @X, ubyte row @Y, ubyte character @A, ubyte charcolor @R0) {
        setchr(col, row, character)
    }

    ; Fills the screen with a screen code.
    asmsub fill_screen(ubyte character @A, ubyte color @Y) clobbers(A) {
        clear_screenchars(character)
    }

    ; The color at a position: always 1, white.
    asmsub getclr(ubyte col @A, ubyte row @Y) -> ubyte @A {
        return 1
    }

    ; Has no effect on this machine.
    sub color(ubyte txtcol) {
    }

    ; Has no effect on this machine.
    sub setclr(ubyte col, ubyte row, ubyte color) {
    }

    ; Has no effect on this machine.
    sub clear_screencolors(ubyte color) {
    }

    ; Moves the text one column left; the last column stays as it was.
    asmsub scroll_left() clobbers(A,X,Y) {
        scroll_characters_left()
    }

    ; Moves the text one column right; the first column stays as it was.
    asmsub scroll_right() clobbers(A,X) {
        scroll_characters_right()
    }

    ; Moves the text one row up; the last row stays as it was.
    asmsub scroll_up() clobbers(A,X) {
        scroll_characters_up()
    }

    ; Moves the text one row down; the first row stays as it was.
    asmsub scroll_down() clobbers(A,X) {
        scroll_characters_down()
    }
}
