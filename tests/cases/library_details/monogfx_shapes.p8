; targets: virtual virtual32
; Inverting shows any pixel that a shape marks twice.
%zeropage basicsafe
%import textio
%import monogfx

main {
    const uword X = 96
    const ubyte Y = 150

    sub start() {
        monogfx.lores()
        monogfx.circle(X + 6, Y + 15, 5, true)
        monogfx.disc(X + 18, Y + 15, 4, true)
        monogfx.drawmode(monogfx.MODE_INVERT)
        monogfx.rect(X + 1, Y, 21, 9, true)
        monogfx.line(X + 3, Y + 2, X + 19, Y + 6, true)
        monogfx.line(X + 27, Y, X + 24, Y + 8, true)
        monogfx.fillrect(X + 25, Y + 11, 3, 4, true)
        monogfx.vertical_line(X + 29, Y + 3, 15, true)
        monogfx.horizontal_line(X + 3, Y + 22, 25, true)
        monogfx.fill(X + 6, Y + 15, true)
        for ubyte y in Y to Y + 22 {
            for uword x in X to X + 30
                txt.chrout(if monogfx.pget(x, y) then '#' else '.')
            txt.nl()
        }

        monogfx.clear_screen(false)
        monogfx.safe_disc(1, 1, 4, true)
        monogfx.safe_circle(12, 0, 4, true)
        monogfx.text(17, 0, true, sc:"a")
        sys.gfx_text(24, 0, "k", 255)
        monogfx.drawmode(monogfx.MODE_STIPPLE)
        monogfx.safe_horizontal_line(-5 as uword, 7, 20, true)
        monogfx.drawmode(monogfx.MODE_NORMAL)
        monogfx.rect(2, 9, 14, 7, true)
        monogfx.fillrect(7, 12, 3, 1, true)
        monogfx.drawmode(monogfx.MODE_STIPPLE)
        monogfx.fill(4, 10, true)
        for y in 0 to 15 {
            for x in 0 to 30
                txt.chrout(if monogfx.pget(x, y) then '#' else '.')
            txt.nl()
        }
    }
}

; expected from: models.bitmap.monogfx_shapes
