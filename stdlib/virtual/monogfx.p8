; A black and white bitmap of 320 by 240 or 640 by 480 pixels. It lies in the frame buffer.
%option ignore_unused
%import prog8_monogfx

monogfx {
    private bool iso_text

    ; Shows a cleared bitmap of 320 by 240.
    sub lores() {
        show(0, 320, 240)
    }

    ; Shows a cleared bitmap of 640 by 480.
    sub hires() {
        show(1, 640, 480)
    }

    private sub show(ubyte size, uword columns, uword rows) {
        sys.gfx_enable(size)
        width = columns
        height = rows
        mode = MODE_NORMAL
        clear_screen(false)
    }

    ; Returns to text, which this machine shows all the time, apart from the frame buffer.
    sub textmode() {
    }

    ; Sets or clears all pixels.
    sub clear_screen(bool draw) {
        sys.gfx_clear(if draw then 255 else 0)
    }

    ; Sets or clears the area around a pixel.
    sub fill(uword x, uword y, bool draw) {
        prog8_flood.fill(ink_of(draw), x, y, draw as ubyte)
    }

    ; Makes `text` take ISO characters for 1, and screen codes otherwise. Either way all letters are capitals.
    sub text_charset(ubyte charset) {
        iso_text = charset == 1
    }

    private sub draw_glyph(uword x, uword y, bool draw, ubyte character) {
        for row in 0 to 7 {
            ubyte bits = prog8_font.glyph_row(character, row, iso_text)
            for column in 0 to 7 {
                if bits << column >= 128
                    sys.gfx_plot(x + column, y + row, if draw then 255 else 0)
            }
        }
    }

    private sub is_set(uword x, uword y) -> bool {
        return sys.gfx_getpixel(x, y) != 0
    }

    case prog8_shapes.dot(Ink ink, uword x, uword y) {
        bool set = (ink as ubyte) != 0
        if mode == MODE_STIPPLE
            set = set and (x ^ y) & 1 != 0
        else if mode == MODE_INVERT
            set = set and not is_set(x, y)
        sys.gfx_plot(x, y, if set then 255 else 0)
    }

    case prog8_shapes.horizontal(Ink ink, uword x, uword y, uword length) {
        repeat length {
            prog8_shapes.dot(ink, x, y)
            x++
        }
    }

    case prog8_shapes.vertical(Ink ink, uword x, uword y, uword length) {
        repeat length {
            prog8_shapes.dot(ink, x, y)
            y++
        }
    }

    private uword pen_x, pen_y

    case prog8_shapes.place(Ink ink, uword x, uword y) {
        pen_x = x
        pen_y = y
    }

    case prog8_shapes.step_down(Ink ink) {
        pen_y++
    }

    case prog8_shapes.step_across(Ink ink, bool leftwards) {
        if leftwards
            pen_x--
        else
            pen_x++
    }

    case prog8_shapes.mark(Ink ink) {
        prog8_shapes.dot(ink, pen_x, pen_y)
    }

    case prog8_flood.run_start(Ink ink, uword x, uword y, ubyte color) -> uword {
        while x != 0 and prog8_flood.color_at(ink, x - 1, y) == color
            x--
        return x
    }

    case prog8_flood.run_end(Ink ink, uword x, uword y, ubyte color, uword limit) -> uword {
        do {
            x++
        } until x >= limit or prog8_flood.color_at(ink, x, y) != color
        return x
    }

    case prog8_flood.cover(Ink ink, uword x, uword y, uword length) {
        prog8_shapes.horizontal(ink, x, y, length)
    }
}
