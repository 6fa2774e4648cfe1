; targets: cx16
; Draws the scene that the other bitmap programs here draw, and prints its pixels.
%zeropage basicsafe
%import textio
%import gfx_hires

main {
    const uword X = 371
    const uword Y = 400

    sub start() {
        gfx_hires.graphics_mode()
        gfx_hires.rect(X + 1, Y, 21, 9, 2)
        gfx_hires.line(X + 3, Y + 2, X + 19, Y + 6, 2)
        gfx_hires.line(X + 27, Y, X + 24, Y + 8, 2)
        gfx_hires.circle(X + 6, Y + 15, 5, 2)
        gfx_hires.disc(X + 18, Y + 15, 4, 2)
        gfx_hires.fillrect(X + 25, Y + 11, 3, 4, 2)
        gfx_hires.vertical_line(X + 29, Y + 3, 15, 2)
        gfx_hires.horizontal_line(X + 3, Y + 22, 25, 2)
        gfx_hires.fill(X + 6, Y + 15, 1, 2)
        for uword y in Y to Y + 22 {
            for uword x in X to X + 30
                txt.chrout(if gfx_hires.pget(x, y) != 0 then '#' else '.')
            txt.nl()
        }
    }
}

; expected from: models.bitmap.scene
