; Screen control for machines whose console is an ANSI terminal.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    private sub control(ubyte number, ubyte command) {
        print("\x1b[")
        print_ub(number)
        chrout(command)
    }

    ; Clears the screen and puts the cursor at the top left.
    sub clear_screen() {
        control(2, 'J')
        home()
    }

    ; The same as clear_screen.
    sub cls() {
        clear_screen()
    }

    ; Puts the cursor at the top left.
    sub home() {
        print("\x1b[H")
    }

    ; Moves the cursor to a column of its row.
    sub column(ubyte col) {
        control(col + 1, 'G')
    }

    ; Moves the cursor to a row, in the same column.
    sub row(ubyte rownum) {
        control(rownum + 1, 'd')
    }

    ; Moves the cursor; the top left is 0, 0.
    sub plot(ubyte col, ubyte row) {
        control(row + 1, ';')
        print_ub(col + 1)
        chrout('H')
    }

    ; Puts a character at a position.
    sub setchr(ubyte col, ubyte row, ubyte char) {
        plot(col, row)
        chrout(char)
    }

    ; Sets the color of text printed from now on.
    sub color(ubyte txtcol) {
        control((txtcol & 7) + (if txtcol & 8 == 0 then 30 else 90), 'm')
    }

    ; Sounds the bell.
    sub bell() {
        chrout(7)
    }

    ; Moves to the next tab stop.
    sub tab() {
        chrout(9)
    }

    ; Ends every color and text style.
    sub normal() {
        control(0, 'm')
    }

    ; Starts bold text.
    sub bold() {
        control(1, 'm')
    }

    ; Starts dim text.
    sub dim() {
        control(2, 'm')
    }

    ; Starts italic text.
    sub italic() {
        control(3, 'm')
    }

    ; Starts underlined text.
    sub underline() {
        control(4, 'm')
    }

    ; Starts reverse video.
    sub rvs_on() {
        control(7, 'm')
    }

    ; The same as rvs_on.
    sub rvs() {
        rvs_on()
    }

    ; Ends reverse video.
    sub rvs_off() {
        control(27, 'm')
    }

    ; Shows the cursor.
    sub cursor_on() {
        print("\x1b[?25h")
    }

    ; Hides the cursor.
    sub cursor_off() {
        print("\x1b[?25l")
    }

    ; Selects the character set with small letters, which a terminal always shows.
    sub lowercase() {
    }

    ; Selects the character set with capitals only; a terminal has none, and goes on showing both.
    sub uppercase() {
    }

    ; Selects ISO text, which a terminal always shows.
    sub iso() {
    }

    ; Selects PETSCII text; a terminal has none, and goes on showing ISO.
    sub iso_off() {
    }
}
