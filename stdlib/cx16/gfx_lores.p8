; A bitmap of 320 by 240 pixels in 256 colors, laid out as in screen mode 128.
%option ignore_unused
%import buffers
%import prog8_fill_memory
%import verafx
%import prog8_shapes

gfx_lores {
    const uword WIDTH = 320
    const ubyte HEIGHT = 240

    private bool inverts

    ; Shows the bitmap, cleared to color 0.
    sub graphics_mode() {
        prog8_vera.show_bitmap(3, false)
        inverts = false
        clear_screen(0)
    }

    ; Returns to the text screen.
    sub text_mode() {
        prog8_vera.show_text()
    }

    ; Makes drawing combine its color with the pixel's by exclusive or, so that drawing again undoes it.
    sub drawmode_eor(bool enabled) {
        inverts = enabled
    }

    ; Gives all pixels one color.
    sub clear_screen(ubyte color) {
        if verafx.available() {
            verafx.clear(0, 0, color, WIDTH / 4 * HEIGHT)
            return
        }
        prog8_vera.aim(prog8_vera.STEP_1, 0)
        repeat 2
            prog8_vera.fill(color, WIDTH / 2 * HEIGHT)
    }

    ; Colors a pixel.
    asmsub plot(uword x @AX, ubyte y @Y, ubyte color @R0) {
        prog8_shapes.dot(color as Ink, x, y)
    }

    ; The color of a pixel.
    asmsub pget(uword x @AX, ubyte y @Y) -> ubyte @A {
        aim(x, y)
        return cx16.VERA_DATA0
    }

    ; Chooses the pixel at which next_pixel and its kin go on.
    asmsub position(uword x @AX, ubyte y @Y) {
        aim(x, y)
        cx16.VERA_ADDR_H |= prog8_vera.STEP_1
    }

    ; Colors the next pixel.
    asmsub next_pixel(ubyte color @A) {
        cx16.VERA_DATA0 = color
    }

    ; Copies colors from memory to the next pixels.
    asmsub next_pixels(uword pixels @AY, uword amount @R0) clobbers(A,X,Y) {
        prog8_vera.send(pixels, amount)
    }

    ; Gives each of the next eight pixels one of two colors, by the bits from the highest down.
    asmsub set_8_pixels_from_bits(ubyte bits @R0, ubyte oncolor @A, ubyte offcolor @Y) clobbers(X) {
        repeat 8 {
            cx16.VERA_DATA0 = if bits >= 128 then oncolor else offcolor
            bits <<= 1
        }
    }

    ; Draws a line to the right.
    sub horizontal_line(uword xx, ubyte yy, uword length, ubyte color) {
        prog8_shapes.horizontal(color as Ink, xx, yy, length)
    }

    ; Draws a line downwards.
    sub vertical_line(uword xx, ubyte yy, ubyte lheight, ubyte color) {
        prog8_shapes.vertical(color as Ink, xx, yy, lheight)
    }

    ; Draws a line.
    sub line(uword x1, ubyte y1, uword x2, ubyte y2, ubyte color) {
        prog8_shapes.line(color as Ink, x1, y1, x2, y2)
    }

    ; Draws the outline of a rectangle.
    sub rect(uword xx, ubyte yy, uword rwidth, ubyte rheight, ubyte color) {
        prog8_shapes.rect(color as Ink, xx, yy, rwidth, rheight, false)
    }

    ; Fills a rectangle.
    sub fillrect(uword xx, ubyte yy, uword rwidth, ubyte rheight, ubyte color) {
        prog8_shapes.fillrect(color as Ink, xx, yy, rwidth, rheight, false)
    }

    ; Draws the outline of a circle.
    sub circle(uword xcenter, ubyte ycenter, ubyte radius, ubyte color) {
        prog8_shapes.circle(color as Ink, xcenter, ycenter, radius, false)
    }

    ; Fills a circle.
    sub disc(uword xcenter, ubyte ycenter, ubyte radius, ubyte color) {
        prog8_shapes.disc(color as Ink, xcenter, ycenter, radius, false)
    }

    ; Colors a pixel if it is on the screen.
    sub safe_plot(uword xx, ubyte yy, ubyte color) {
        prog8_shapes.safe_dot(color as Ink, xx, yy)
    }

    ; Like horizontal_line, leaving out what is off the screen.
    sub safe_horizontal_line(uword xx, ubyte yy, uword length, ubyte color) {
        prog8_shapes.safe_horizontal(color as Ink, xx, yy, length)
    }

    ; Like vertical_line, leaving out what is off the screen.
    sub safe_vertical_line(uword xx, ubyte yy, ubyte lheight, ubyte color) {
        prog8_shapes.safe_vertical(color as Ink, xx, yy, lheight)
    }

    ; Like rect, leaving out what is off the screen.
    sub safe_rect(uword xx, ubyte yy, uword rwidth, ubyte rheight, ubyte color) {
        prog8_shapes.rect(color as Ink, xx, yy, rwidth, rheight, true)
    }

    ; Like fillrect, leaving out what is off the screen.
    sub safe_fillrect(uword xx, ubyte yy, uword rwidth, ubyte rheight, ubyte color) {
        prog8_shapes.fillrect(color as Ink, xx, yy, rwidth, rheight, true)
    }

    ; Like circle, leaving out what is off the screen.
    sub safe_circle(uword xcenter, uword ycenter, ubyte radius, ubyte color) {
        prog8_shapes.circle(color as Ink, xcenter, ycenter, radius, true)
    }

    ; Like disc, leaving out what is off the screen.
    sub safe_disc(uword xcenter, uword ycenter, ubyte radius, ubyte color) {
        prog8_shapes.disc(color as Ink, xcenter, ycenter, radius, true)
    }

    ; Colors the area of one color around a pixel. Overwrites a RAM bank.
    sub fill(uword x, ubyte y, ubyte new_color, ubyte stack_rambank) {
        prog8_fill_memory.bank = stack_rambank
        bool inverted = inverts
        inverts = false
        prog8_shapes.flood(new_color as Ink, x, y, false)
        inverts = inverted
    }

    ; Draws text that is given as numbers of characters in the set, such as screen codes.
    sub text(uword xx, uword yy, ubyte color, str textptr) {
        while @(textptr) != 0 {
            for row in 0 to 7
                prog8_shapes.glyph_row(color as Ink, xx, yy + row, prog8_vera.glyph_row(@(textptr), row))
            xx += 8
            textptr++
        }
    }

    ; Selects the character set of `text`, numbered as for cx16.screen_set_charset.
    sub text_charset(ubyte charset) {
        cx16.screen_set_charset(charset, 0)
    }

    ; The pen is VERA's port 0.
    type Ink = ubyte

    ; The address is x + 64 * y in 16 bits, and y more pages.
    private sub aim(uword x, ubyte y) {
        uword[HEIGHT] times_64 = 0 to (HEIGHT - 1) * 64 step 64
        x += times_64[y]
        ubyte page = msb(x) + y
        prog8_vera.aim(page < y as ubyte, mkword(page, lsb(x)))
    }

    case prog8_shapes.place(Ink ink, uword x, uword y) {
        aim(x, lsb(y))
    }

    case prog8_shapes.step_right(Ink ink) {
        prog8_vera.next()
    }

    case prog8_shapes.step_down(Ink ink) {
        prog8_vera.forward(WIDTH)
    }

    case prog8_shapes.step_left(Ink ink) {
        prog8_vera.previous()
    }

    case prog8_shapes.mark(Ink ink) {
        if inverts
            cx16.VERA_DATA0 ^= ink as ubyte
        else
            cx16.VERA_DATA0 = ink as ubyte
    }

    case prog8_shapes.mark_run(Ink ink, uword length) {
        cx16.VERA_ADDR_H |= prog8_vera.STEP_1
        if inverts {
            cx16.vaddr_clone(0)
            repeat length
                cx16.VERA_DATA0 = cx16.VERA_DATA1 ^ (ink as ubyte)
        } else {
            prog8_vera.fill(ink as ubyte, length)
        }
    }

    case prog8_shapes.sample(Ink ink) -> ubyte {
        return cx16.VERA_DATA0
    }

    case prog8_shapes.columns(Ink ink) -> uword {
        return WIDTH
    }

    case prog8_shapes.rows(Ink ink) -> uword {
        return HEIGHT
    }
}
