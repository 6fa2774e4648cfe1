; Text on the NES: 32 columns and 28 rows, which leaves out the row at each edge that a television hides. The first
; use loads a font into the background's tiles 32 to 127, in color 1. What is printed also goes to nes.DEBUG_PORT.
%option no_symbol_prefixing, ignore_unused
; The next four add to the block below, and their code follows it in this order.
%import prog8_tile_cursor
%import prog8_text_color
%import prog8_tile_screen
%import prog8_print
%import prog8_font

txt {
    const ubyte DEFAULT_WIDTH = 32
    const ubyte DEFAULT_HEIGHT = 28

    private bool has_font
    private ubyte cursor_column
    private ubyte cursor_row
    private ubyte scrolled_rows
    private bool @contended shared

    ; Text runs through a name table and the one below, which with vertical mirroring is the same.
    private const ubyte TABLE_ROWS = 2 * ppu.ROWS

    ; Loads the font now, with the display off for a moment.
    sub load_font() {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        has_font = true
        bool was_showing = ppu.showing
        ppu.display_off()
        ppu.fill(prog8_font.FIRST * $0010, 0, 0)
        ubyte character
        for character in prog8_font.FIRST to prog8_font.LAST {
            pointer rows = prog8_font.rows_of(character)
            ubyte line
            for line in 0 to 7
                ppu.DATA = rows[line]
            repeat 8
                ppu.DATA = 0
        }
        ppu.showing = was_showing
    }

    private sub address_of(ubyte col, ubyte row) -> uword {
        row += scrolled_rows + 1
        if row >= TABLE_ROWS
            row -= TABLE_ROWS
        return ppu.cell_address(col, row)
    }

    ; Puts a character, or any other tile, at a position.
    sub setchr(ubyte col, ubyte row, ubyte char) {
        if not has_font
            load_font()
        ppu.put(address_of(col, row), char)
    }

    ; Prints a character. At the bottom the text scrolls.
    sub chrout(ubyte char) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        nes.DEBUG_PORT = char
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

    ; Moves the whole background up by a row, and clears the top one.
    sub scroll_up(bool alsocolors) {
        ppu.fill(address_of(0, 0), 0, DEFAULT_WIDTH)
        ppu.fill(address_of(0, DEFAULT_HEIGHT + 1), 0, DEFAULT_WIDTH)       ; comes in at the bottom edge
        scrolled_rows++
        if scrolled_rows == TABLE_ROWS
            scrolled_rows = 0
        ppu.scroll(0, scrolled_rows * $0008)
    }

    ; Clears the screen and puts the cursor at the top left.
    sub clear_screen() {
        ppu.clear(0)
        scrolled_rows = 0
        ppu.scroll(0, 0)
        home()
    }
}
