; An end that `lineclip` moves is rounded towards where it was, first on a side and then on the top or the bottom.
%zeropage basicsafe
%import textio
%import lineclip

main {
    sub start() {
        lineclip.set_cliprect(10, 20, 300, 200)
        show(20, 30, 100, 100)
        show(-20, 30, 100, 100)
        show(100, 100, -20, 30)
        show(-200, -130, 500, 400)
        show(517, -133, -203, 411)
        show(100, -300, 150, 900)
        show(-50, 60, 60, -50)
        show(0, 31, 21, 10)
        show(150, -9000, 150, 9000)
        show(-15000, 77, 15000, 140)
    }

    sub show(word x1, word y1, word x2, word y2) {
        bool visible
        visible, x1, y1, x2, y2 = lineclip.clip(x1, y1, x2, y2)
        txt.print_bool(visible)
        put(x1)
        put(y1)
        put(x2)
        put(y2)
        txt.nl()
    }

    sub put(word value) {
        txt.spc()
        txt.print_w(value)
    }
}

; expected from: Prog8, in x16emu R49
