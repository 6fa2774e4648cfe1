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
        flood(x, y, draw)
    }

    ; Makes `text` take ISO characters for 1, and screen codes otherwise. Either way all letters are capitals.
    sub text_charset(ubyte charset) {
        iso_text = charset == 1
    }

    private sub glyph_row(ubyte character, ubyte row) -> ubyte {
        return prog8_font.glyph_row(character, row, iso_text)
    }

    private uword pen_x, pen_y

    case prog8_shapes.place(Ink ink, uword x, uword y) {
        pen_x = x
        pen_y = y
    }

    case prog8_shapes.step_right(Ink ink) {
        pen_x++
    }

    case prog8_shapes.step_down(Ink ink) {
        pen_y++
    }

    case prog8_shapes.step_left(Ink ink) {
        pen_x--
    }

    case prog8_shapes.mark(Ink ink) {
        if (ink as ubyte) == 0
            sys.gfx_plot(pen_x, pen_y, 0)
        else if mode == MODE_INVERT
            sys.gfx_plot(pen_x, pen_y, if prog8_shapes.sample(ink) == 0 then 255 else 0)
        else if mode == MODE_NORMAL or (pen_x ^ pen_y) & 1 != 0
            sys.gfx_plot(pen_x, pen_y, 255)
    }

    case prog8_shapes.mark_run(Ink ink, uword length) {
        repeat length {
            prog8_shapes.mark(ink)
            pen_x++
        }
    }

    case prog8_shapes.sample(Ink ink) -> ubyte {
        return sys.gfx_getpixel(pen_x, pen_y) != 0 as ubyte
    }
}
