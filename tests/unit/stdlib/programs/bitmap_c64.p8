; targets: c64
; Draws the scene that the other bitmap programs here draw, and prints its pixels.
%zeropage basicsafe
%import textio
%import graphics

main {
    const uword X = 243
    const ubyte Y = 101

    sub start() {
        graphics.enable_bitmap_mode()
        graphics.rect(X + 1, Y, 21, 9)
        graphics.line(X + 3, Y + 2, X + 19, Y + 6)
        graphics.line(X + 27, Y, X + 24, Y + 8)
        graphics.circle(X + 6, Y + 15, 5)
        graphics.disc(X + 18, Y + 15, 4)
        graphics.fillrect(X + 25, Y + 11, 3, 4)
        graphics.vertical_line(X + 29, Y + 3, 15)
        graphics.horizontal_line(X + 3, Y + 22, 25)
        graphics.disc(X + 6, Y + 15, 5)
        for ubyte y in Y to Y + 22 {
            for uword x in X to X + 30
                txt.chrout(if is_set(x, y) then '#' else '.')
            txt.nl()
        }
    }

    sub is_set(uword x, ubyte y) -> bool {
        return @(graphics.BITMAP_ADDRESS + (y / 8 as uword) * 320 + (x & $1f8) + y % 8) << lsb(x) % 8 >= 128
    }
}

; expected from: models.bitmap.scene
