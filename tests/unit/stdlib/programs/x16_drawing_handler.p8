; targets: cx16
; A handler may draw while the main program does. Inverting twice, once while being interrupted, leaves nothing.
%zeropage basicsafe
%import textio
%import monogfx

main {
    ubyte frames

    sub start() {
        monogfx.hires()
        monogfx.drawmode(monogfx.MODE_INVERT)
        draw()
        sys.set_irq(&each_frame)
        do {
            draw()
            draw()
        } until frames >= 40
        draw()
        sys.restore_irq()

        ubyte left_over
        monogfx.position(0, 0)
        repeat 80 * 400
            left_over |= cx16.VERA_DATA0
        txt.print_ub(left_over)
    }

    sub draw() {
        monogfx.disc(100, 100, 30, true)
        monogfx.line(600, 3, 411, 390, true)
        monogfx.rect(7, 200, 500, 150, true)
        monogfx.text(301, 20, true, sc:"text")
    }

    sub each_frame() -> bool {
        cx16.save_vera_context()
        monogfx.disc(300, 440, 5, frames & 1 == 0)
        monogfx.line(3, 410, 12, 430, false)
        monogfx.rect(50, 420, 31, 9, false)
        monogfx.text(83, 450, false, sc:"x")
        cx16.restore_vera_context()
        frames++
        return false
    }
}

; expected from: the program counts its own wrong results
