; A black and white bitmap of 320 by 240 or 640 by 480 pixels, in the frame buffer.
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

    ; Sets or clears the area around a pixel, whatever the drawing mode.
    sub fill(uword x, uword y, bool draw) {
        stack.init()
        flood(x, y, draw)
    }

    ; Makes `text` take ISO characters for 1, and screen codes otherwise. Either way all letters are capitals.
    sub text_charset(ubyte charset) {
        iso_text = charset == 1
    }

    private sub glyph_row(ubyte character, ubyte row) -> ubyte {
        ubyte[32 * 7] letters = [
            $0e, $11, $17, $15, $17, $10, $0f, $04, $0a, $11, $11, $1f, $11, $11,   ; @ A
            $1e, $11, $11, $1e, $11, $11, $1e, $0f, $10, $10, $10, $10, $10, $0f,   ; B C
            $1e, $11, $11, $11, $11, $11, $1e, $1f, $10, $10, $1c, $10, $10, $1f,   ; D E
            $1f, $10, $10, $1c, $10, $10, $10, $0f, $10, $10, $13, $11, $11, $0f,   ; F G
            $11, $11, $11, $1f, $11, $11, $11, $1f, $04, $04, $04, $04, $04, $1f,   ; H I
            $01, $01, $01, $01, $01, $11, $0e, $11, $11, $12, $1c, $12, $11, $11,   ; J K
            $10, $10, $10, $10, $10, $10, $1f, $11, $1b, $15, $11, $11, $11, $11,   ; L M
            $11, $19, $15, $13, $11, $11, $11, $0e, $11, $11, $11, $11, $11, $0e,   ; N O
            $1e, $11, $11, $11, $1e, $10, $10, $0e, $11, $11, $11, $15, $12, $0d,   ; P Q
            $1e, $11, $11, $11, $1e, $12, $11, $0f, $10, $10, $0e, $01, $01, $1e,   ; R S
            $1f, $04, $04, $04, $04, $04, $04, $11, $11, $11, $11, $11, $11, $0e,   ; T U
            $11, $11, $11, $0a, $0a, $04, $04, $11, $11, $11, $11, $15, $1b, $11,   ; V W
            $11, $0a, $04, $04, $04, $0a, $11, $11, $11, $0a, $04, $04, $04, $04,   ; X Y
            $1f, $01, $02, $04, $08, $10, $1f, $0e, $08, $08, $08, $08, $08, $0e,   ; Z [
            $06, $09, $08, $1e, $08, $08, $1f, $0e, $02, $02, $02, $02, $02, $0e,   ; £ ]
            $04, $0e, $15, $04, $04, $04, $04, $00, $04, $08, $1f, $08, $04, $00    ; ↑ ←
        ]
        ubyte[32 * 7] signs = [
            $00, $00, $00, $00, $00, $00, $00, $04, $04, $04, $04, $04, $00, $04,   ; !
            $0a, $0a, $00, $00, $00, $00, $00, $00, $0a, $1f, $0a, $1f, $0a, $00,   ; " #
            $04, $0f, $14, $0e, $05, $1e, $04, $19, $19, $02, $04, $08, $13, $13,   ; $ %
            $08, $14, $14, $08, $15, $12, $0d, $04, $04, $00, $00, $00, $00, $00,   ; & '
            $02, $04, $08, $08, $08, $04, $02, $08, $04, $02, $02, $02, $04, $08,   ; ( )
            $00, $15, $0e, $04, $0e, $15, $00, $00, $04, $04, $1f, $04, $04, $00,   ; * +
            $00, $00, $00, $00, $04, $04, $08, $00, $00, $00, $1f, $00, $00, $00,   ; , -
            $00, $00, $00, $00, $00, $00, $04, $01, $01, $02, $04, $08, $10, $10,   ; . /
            $0e, $11, $11, $15, $11, $11, $0e, $04, $0c, $14, $04, $04, $04, $1f,   ; 0 1
            $1e, $01, $01, $0e, $10, $10, $1f, $1e, $01, $01, $0e, $01, $01, $1e,   ; 2 3
            $11, $11, $11, $1f, $01, $01, $01, $1f, $10, $10, $1e, $01, $01, $1e,   ; 4 5
            $0e, $10, $10, $1e, $11, $11, $0e, $1f, $01, $02, $04, $04, $04, $04,   ; 6 7
            $0e, $11, $11, $0e, $11, $11, $0e, $0e, $11, $11, $0f, $01, $01, $0e,   ; 8 9
            $00, $00, $04, $00, $00, $04, $00, $00, $00, $04, $00, $04, $04, $08,   ; : ;
            $00, $03, $0c, $10, $0c, $03, $00, $00, $00, $1f, $00, $1f, $00, $00,   ; < =
            $00, $18, $06, $01, $06, $18, $00, $0e, $11, $01, $06, $04, $00, $04    ; > ?
        ]
        ubyte inverse = if character >= 128 and not iso_text then 255 else 0
        if row == 7
            return inverse
        ubyte index = (character & 31) * 7 + row
        return (if character & $60 == $20 then signs[index] else letters[index]) << 2 ^ inverse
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

    case prog8_shapes.step_up(Ink ink) {
        pen_y--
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
