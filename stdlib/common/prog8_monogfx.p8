; The shapes of `monogfx`. A machine's module adds the screen and the pen.
%option ignore_unused
%import buffers
%import prog8_fill_memory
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

    ; Chooses what drawing does: set pixels, set every other one, or invert them. Erasing always clears them all.
    sub drawmode(ubyte dm) {
        mode = dm
    }

    ; Whether a pixel is set.
    sub pget(uword xx, uword yy) -> bool {
        prog8_shapes.place(0 as Ink, xx, yy)
        return prog8_shapes.sample(0 as Ink) != 0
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
        prog8_shapes.fillrect(ink_of(draw), xx, yy, rwidth, rheight, false)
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

    ; Draws text that is given as numbers of characters in the set, such as screen codes.
    sub text(uword xx, uword yy, bool draw, str sctextptr) {
        while @(sctextptr) != 0 {
            for row in 0 to 7
                prog8_shapes.glyph_row(ink_of(draw), xx, yy + row, glyph_row(@(sctextptr), row))
            xx += 8
            sctextptr++
        }
    }

    private sub flood(uword x, uword y, bool draw) {
        prog8_shapes.flood(ink_of(draw), x, y, draw and mode == MODE_STIPPLE)
    }

    case prog8_shapes.columns(Ink ink) -> uword {
        return width
    }

    case prog8_shapes.rows(Ink ink) -> uword {
        return height
    }
}
