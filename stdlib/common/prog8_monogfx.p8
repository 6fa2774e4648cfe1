; The shapes of `monogfx`. A machine's module adds the screen and the pen.
%option ignore_unused
%import buffers
%import prog8_flood
%import prog8_shapes

monogfx {
    %option merge

    const ubyte MODE_NORMAL = 0
    const ubyte MODE_STIPPLE = 1
    const ubyte MODE_INVERT = 2

    uword width, height

    private ubyte mode

    type Ink = ubyte

    private inline sub ink_of(bool draw) -> Ink {
        return (draw as ubyte) as Ink
    }

    ; Chooses what drawing does: set pixels, set and clear them in turn like a chess board, or invert them. Erasing
    ; clears them. On the X16 a stippled line that is vertical, or horizontal and at most 8 long, changes only every
    ; other pixel.
    sub drawmode(ubyte dm) {
        mode = dm
    }

    ; Whether a pixel is set.
    sub pget(uword xx, uword yy) -> bool {
        return is_set(xx, yy)
    }

    ; Sets or clears a pixel.
    sub plot(uword xx, uword yy, bool draw) {
        prog8_shapes.dot(ink_of(draw), xx, yy)
    }

    ; Draws a line to the right.
    sub horizontal_line(uword xx, uword yy, uword length, bool draw) {
        prog8_shapes.horizontal(ink_of(draw), xx, yy, length)
    }

    ; Draws a line downwards.
    sub vertical_line(uword xx, uword yy, uword lheight, bool draw) {
        prog8_shapes.vertical(ink_of(draw), xx, yy, lheight)
    }

    ; Draws a line.
    sub line(uword x1, uword y1, uword x2, uword y2, bool draw) {
        prog8_shapes.line(ink_of(draw), x1, y1, x2, y2)
    }

    ; Draws the outline of a rectangle.
    sub rect(uword xx, uword yy, uword rwidth, uword rheight, bool draw) {
        prog8_shapes.rect(ink_of(draw), xx, yy, rwidth, rheight, false)
    }

    ; Fills a rectangle.
    sub fillrect(uword xx, uword yy, uword rwidth, uword rheight, bool draw) {
        prog8_shapes.fillrect(ink_of(draw), xx, yy, rwidth, rheight)
    }

    ; Draws the outline of a circle.
    sub circle(uword xcenter, uword ycenter, ubyte radius, bool draw) {
        prog8_shapes.circle(ink_of(draw), xcenter, ycenter, radius, false)
    }

    ; Fills a circle.
    sub disc(uword xcenter, uword ycenter, ubyte radius, bool draw) {
        prog8_shapes.disc(ink_of(draw), xcenter, ycenter, radius, false)
    }

    ; Sets or clears a pixel if it is on the screen.
    sub safe_plot(uword xx, uword yy, bool draw) {
        prog8_shapes.safe_dot(ink_of(draw), xx, yy)
    }

    ; Like horizontal_line, leaving out what is off the screen.
    sub safe_horizontal_line(uword xx, uword yy, uword length, bool draw) {
        prog8_shapes.safe_horizontal(ink_of(draw), xx, yy, length)
    }

    ; Like circle, leaving out what is off the screen.
    sub safe_circle(uword xcenter, uword ycenter, ubyte radius, bool draw) {
        prog8_shapes.circle(ink_of(draw), xcenter, ycenter, radius, true)
    }

    ; Like disc, leaving out what is off the screen.
    sub safe_disc(uword xcenter, uword ycenter, ubyte radius, bool draw) {
        prog8_shapes.disc(ink_of(draw), xcenter, ycenter, radius, true)
    }

    ; Draws text that is given as numbers of characters in the set, such as screen codes. It is never stippled.
    sub text(uword xx, uword yy, bool draw, str sctextptr) {
        while @(sctextptr) != 0 {
            draw_glyph(xx, yy, draw, @(sctextptr))
            xx += 8
            sctextptr++
        }
    }

    case prog8_flood.color_at(Ink ink, uword x, uword y) -> ubyte {
        return is_set(x, y) as ubyte
    }

    case prog8_shapes.columns(Ink ink) -> uword {
        return width
    }

    case prog8_shapes.rows(Ink ink) -> uword {
        return height
    }
}
