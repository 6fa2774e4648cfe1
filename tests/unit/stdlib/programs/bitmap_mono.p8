; targets: cx16
; Draws the scene that the other bitmap programs here draw, and prints its pixels.
%zeropage basicsafe
%import textio
%import monogfx

main {
    const uword X = 243
    const uword Y = 320

    sub start() {
        monogfx.hires()
        monogfx.enable_doublebuffer()
        monogfx.clear_screen(false)
        monogfx.circle(X + 6, Y + 15, 5, true)
        monogfx.disc(X + 18, Y + 15, 4, true)
        monogfx.drawmode(monogfx.MODE_INVERT)
        monogfx.rect(X + 1, Y, 21, 9, true)
        monogfx.line(X + 3, Y + 2, X + 19, Y + 6, true)
        monogfx.line(X + 27, Y, X + 24, Y + 8, true)
        monogfx.fillrect(X + 25, Y + 11, 3, 4, true)
        monogfx.vertical_line(X + 29, Y + 3, 15, true)
        monogfx.horizontal_line(X + 3, Y + 22, 25, true)
        monogfx.fill(X + 6, Y + 15, true, 2)
        for uword y in Y to Y + 22 {
            for uword x in X to X + 30
                txt.chrout(if monogfx.pget(x, y) then '#' else '.')
            txt.nl()
        }
    }
}

; expected from: models.bitmap.scene
