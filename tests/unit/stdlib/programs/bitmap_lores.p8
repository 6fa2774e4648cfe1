; targets: cx16
; Draws the scene that the other bitmap programs here draw, and prints its pixels.
%zeropage basicsafe
%import textio
%import gfx_lores

main {
    const uword X = 243
    const ubyte Y = 195

    sub start() {
        gfx_lores.graphics_mode()
        gfx_lores.rect(X + 1, Y, 21, 9, 9)
        gfx_lores.line(X + 3, Y + 2, X + 19, Y + 6, 9)
        gfx_lores.line(X + 27, Y, X + 24, Y + 8, 9)
        gfx_lores.circle(X + 6, Y + 15, 5, 9)
        gfx_lores.disc(X + 18, Y + 15, 4, 9)
        gfx_lores.fillrect(X + 25, Y + 11, 3, 4, 9)
        gfx_lores.vertical_line(X + 29, Y + 3, 15, 9)
        gfx_lores.horizontal_line(X + 3, Y + 22, 25, 9)
        gfx_lores.fill(X + 6, Y + 15, 4, 2)
        for ubyte y in Y to Y + 22 {
            for uword x in X to X + 30
                txt.chrout(if gfx_lores.pget(x, y) != 0 then '#' else '.')
            txt.nl()
        }
    }
}

; expected from: models.bitmap.scene
