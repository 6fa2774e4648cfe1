; targets: c64 c128
; A cell goes round a square in the screen's corner, and its color follows only when asked to.
%import textio

main {
    sub start() {
        txt.fill_screen(32, 0)
        txt.setcc(38, 23, 65, 5)
        txt.scroll_right(true)
        show(39, 23)
        txt.scroll_down(true)
        show(39, 24)
        txt.scroll_left(true)
        show(38, 24)
        txt.scroll_up(true)
        show(38, 23)
        txt.scroll_left(false)
        show(37, 23)
    }

    sub show(ubyte column, ubyte row) {
        txt.print_ub(txt.getchr(column, row))
        txt.spc()
        txt.print_ub(txt.getclr(column, row))
        txt.nl()
    }
}

; expected from: working through the program
