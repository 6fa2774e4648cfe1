; Text on the Mega Drive: 40 columns and 28 rows of plane A. The first use loads a font into the tiles 32 to 127, in
; color 1. What is printed also goes to sega.DEBUG_PORT.
%option no_symbol_prefixing, ignore_unused
%import prog8_print
%import prog8_font

txt {
    const ubyte DEFAULT_WIDTH = 40
    const ubyte DEFAULT_HEIGHT = 28

    private bool has_font
    private ubyte cursor_column
    private ubyte cursor_row
    private ubyte scrolled_rows
    private uword palette
    private bool @contended shared

    ; Loads the font now.
    sub load_font() {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        has_font = true
        vdp.seek(prog8_font.FIRST * $0020)
        ubyte character
        for character in prog8_font.FIRST to prog8_font.LAST {
            pointer rows = prog8_font.rows_of(character)
            ubyte line
            for line in 0 to 7
                vdp.DATA_LONG = mklong2(spread[rows[line] >> 4], spread[rows[line] & 15])
        }
    }

    ; Four bits as four pixels.
    private uword[16] spread = [
        $0000, $0001, $0010, $0011, $0100, $0101, $0110, $0111, $1000, $1001, $1010, $1011, $1100, $1101, $1110, $1111]

    ; Puts a character, or any other of the first 256 tiles, at a position.
    sub setchr(ubyte col, ubyte row, ubyte char) {
        if not has_font
            load_font()
        vdp.set_tile(col, row + scrolled_rows, palette | char)
    }

    ; The character at a position.
    sub getchr(ubyte col, ubyte row) -> ubyte {
        return lsb(vdp.read(vdp.cell_address(vdp.PLANE_A, col, row + scrolled_rows)))
    }

    ; Prints a character. At the bottom the text scrolls.
    asmsub chrout(ubyte char @D0) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        sega.DEBUG_PORT = char
        if char == '\n' or char == '\r' {
            next_line()
        } else if char >= ' ' {
            if cursor_column >= DEFAULT_WIDTH
                next_line()
            setchr(cursor_column, cursor_row, min(char, prog8_font.LAST))
            cursor_column++
        }
    }

    private sub next_line() {
        cursor_column = 0
        if cursor_row < DEFAULT_HEIGHT - 1
            cursor_row++
        else
            scroll_up(false)
    }

    ; Moves plane A up by a row, and clears the one that comes into view.
    sub scroll_up(bool alsocolors) {
        vdp.fill(vdp.cell_address(vdp.PLANE_A, 0, scrolled_rows + DEFAULT_HEIGHT), 0, DEFAULT_WIDTH)
        scrolled_rows++
        vdp.scroll(vdp.PLANE_A, 0, scrolled_rows * $0008)
    }

    ; Clears plane A and puts the cursor at the top left.
    sub clear_screen() {
        vdp.clear(vdp.PLANE_A, 0)
        scrolled_rows = 0
        vdp.scroll(vdp.PLANE_A, 0, 0)
        home()
    }

    ; The same as clear_screen.
    sub cls() {
        clear_screen()
    }

    ; Puts the cursor at the top left.
    sub home() {
        plot(0, 0)
    }

    ; Moves the cursor; the top left is 0, 0.
    sub plot(ubyte col, ubyte row) {
        cursor_column = col
        cursor_row = min(row, DEFAULT_HEIGHT - 1)
    }

    ; Moves the cursor to a column of its row.
    sub column(ubyte col) {
        cursor_column = col
    }

    ; Moves the cursor to a row, in the same column.
    sub row(ubyte rownum) {
        plot(cursor_column, rownum)
    }

    ; The cursor's column.
    sub get_column() -> ubyte {
        return cursor_column
    }

    ; The cursor's row.
    sub get_row() -> ubyte {
        return cursor_row
    }

    ; Chooses palette 0 to 3 for text printed from now on. At start-up they give white, red, green and blue.
    sub color(ubyte txtcol) {
        palette = mkword(txtcol << 5 & $60, 0)
    }

    ; Selects the character set with small letters, which the font always has.
    sub lowercase() {
    }

    ; Selects ISO text, which this machine always uses.
    sub iso() {
    }

    ; The number of columns.
    sub width() -> ubyte {
        return DEFAULT_WIDTH
    }

    ; The number of rows.
    sub height() -> ubyte {
        return DEFAULT_HEIGHT
    }

    ; The number of columns and of rows.
    sub size() -> ubyte, ubyte {
        return DEFAULT_WIDTH, DEFAULT_HEIGHT
    }
}
