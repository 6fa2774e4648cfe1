; The cursor on a console, which shows text as tiles and has no ROM to keep a cursor. The machine's textio declares
; cursor_column, cursor_row, DEFAULT_HEIGHT and clear_screen.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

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
}
