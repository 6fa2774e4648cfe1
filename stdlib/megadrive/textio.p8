; Text on the Mega Drive: 40 columns and 28 rows of plane A. The first use loads a font into the tiles 32 to 127, in
; color 1. What is printed also goes to sega.DEBUG_PORT.
%option no_symbol_prefixing, ignore_unused
; The next four add to the block below, and their code follows it in this order.
%import prog8_tile_cursor
%import prog8_text_color
%import prog8_tile_screen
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
}
