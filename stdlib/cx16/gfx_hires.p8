; A bitmap of 640 by 480 pixels in 4 colors.
%option ignore_unused
%import buffers
%import prog8_fill_memory
%import prog8_shapes

gfx_hires {
    const uword WIDTH = 640
    const uword HEIGHT = 480

    private const ubyte STRIDE = 160
    private ubyte[4] four_pixels = [$00, $55, $aa, $ff]

    ; Shows the bitmap, cleared to color 0.
    sub graphics_mode() {
        prog8_vera.show_bitmap(1, true)
        clear_screen(0)
    }

    ; Returns to the text screen.
    sub text_mode() {
        prog8_vera.show_text()
    }

    ; Gives all pixels one color.
    sub clear_screen(ubyte color) {
        position(0, 0)
        repeat 2
            prog8_vera.fill(four_pixels[color & 3], HEIGHT / 2 * STRIDE)
    }

    ; The color of a pixel.
    sub pget(uword xx, uword yy) -> ubyte {
        prog8_shapes.place(0 as Ink, xx, yy)
        return prog8_shapes.sample(0 as Ink)
    }

    ; Chooses the group of four pixels at which next_pixel and its kin go on.
    sub position(uword xx, uword yy) {
        prog8_shapes.place(0 as Ink, xx, yy)
        cx16.VERA_ADDR_H |= prog8_vera.STEP_1
    }

    ; Like position, and points VERA's port 1 there too if `also_port_1`.
    sub position2(uword xx, uword yy, bool also_port_1) {
        position(xx, yy)
        if also_port_1
            cx16.vaddr_clone(0)
    }

    ; Writes the next byte, which holds four pixels.
    asmsub next_pixel(ubyte color @A) {
        cx16.VERA_DATA0 = color
    }

    ; Copies `amount` bytes, of four pixels each, from memory to the next ones.
    asmsub next_pixels(uword pixels @AY, uword amount @R0) clobbers(A,X,Y) {
        prog8_vera.send(pixels, amount)
    }

    ; Gives each of the next eight pixels one of two colors, by the bits from the highest down.
    asmsub set_8_pixels_from_bits(ubyte bits @R0, ubyte oncolor @A, ubyte offcolor @Y) clobbers(X) {
        repeat 2 {
            ubyte group = 0
            repeat 4 {
                group = group << 2 | (if bits >= 128 then oncolor else offcolor) & 3
                bits <<= 1
            }
            cx16.VERA_DATA0 = group
        }
    }

    ; Colors a pixel.
    sub plot(uword xx, uword yy, ubyte color) {
        prog8_shapes.dot(color as Ink, xx, yy)
    }

    ; Draws a line to the right.
    sub horizontal_line(uword xx, uword yy, uword length, ubyte color) {
        prog8_shapes.horizontal(color as Ink, xx, yy, length)
    }

    ; Draws a line downwards.
    sub vertical_line(uword xx, uword yy, uword lheight, ubyte color) {
        prog8_shapes.vertical(color as Ink, xx, yy, lheight)
    }

    ; Draws a line.
    sub line(uword x1, uword y1, uword x2, uword y2, ubyte color) {
        prog8_shapes.line(color as Ink, x1, y1, x2, y2)
    }

    ; Draws the outline of a rectangle.
    sub rect(uword xx, uword yy, uword rwidth, uword rheight, ubyte color) {
        prog8_shapes.rect(color as Ink, xx, yy, rwidth, rheight, false)
    }

    ; Fills a rectangle.
    sub fillrect(uword xx, uword yy, uword rwidth, uword rheight, ubyte color) {
        prog8_shapes.fillrect(color as Ink, xx, yy, rwidth, rheight, false)
    }

    ; Draws the outline of a circle.
    sub circle(uword xcenter, uword ycenter, ubyte radius, ubyte color) {
        prog8_shapes.circle(color as Ink, xcenter, ycenter, radius, false)
    }

    ; Fills a circle.
    sub disc(uword xcenter, uword ycenter, ubyte radius, ubyte color) {
        prog8_shapes.disc(color as Ink, xcenter, ycenter, radius, false)
    }

    ; Colors a pixel if it is on the screen.
    sub safe_plot(uword xx, uword yy, ubyte color) {
        prog8_shapes.safe_dot(color as Ink, xx, yy)
    }

    ; Like horizontal_line, leaving out what is off the screen.
    sub safe_horizontal_line(uword xx, uword yy, uword length, ubyte color) {
        prog8_shapes.safe_horizontal(color as Ink, xx, yy, length)
    }

    ; Like vertical_line, leaving out what is off the screen.
    sub safe_vertical_line(uword xx, uword yy, uword lheight, ubyte color) {
        prog8_shapes.safe_vertical(color as Ink, xx, yy, lheight)
    }

    ; Like rect, leaving out what is off the screen.
    sub safe_rect(uword xx, uword yy, uword rwidth, uword rheight, ubyte color) {
        prog8_shapes.rect(color as Ink, xx, yy, rwidth, rheight, true)
    }

    ; Like fillrect, leaving out what is off the screen.
    sub safe_fillrect(uword xx, uword yy, uword rwidth, uword rheight, ubyte color) {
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
    sub fill(uword x, uword y, ubyte new_color, ubyte stack_rambank) {
        prog8_fill_memory.bank = stack_rambank
        prog8_shapes.flood(new_color & 3 as Ink, x, y, false)
    }

    ; Draws text that is given as numbers of characters in the set, such as screen codes.
    sub text(uword xx, uword yy, ubyte color, str sctextptr) {
        while @(sctextptr) != 0 {
            for row in 0 to 7
                prog8_shapes.glyph_row(color as Ink, xx, yy + row, prog8_vera.glyph_row(@(sctextptr), row))
            xx += 8
            sctextptr++
        }
    }

    ; Selects the character set of `text`, numbered as for cx16.screen_set_charset.
    sub text_charset(ubyte charset) {
        cx16.screen_set_charset(charset, 0)
    }

    ; The pen is VERA's port 0, and the bits of its pixel in that byte.
    type Ink = ubyte
    private ubyte @scratch mask

    ; Half of a row's address fits in 16 bits.
    case prog8_shapes.place(Ink ink, uword x, uword y) {
        ubyte[4] masks = [$c0, $30, $0c, $03]
        uword half = y * (STRIDE / 2) + (x >> 3)
        prog8_vera.aim(msb(half) >> 7, half << 1 | lsb(x) >> 2 & 1)
        mask = masks[lsb(x) & 3]
    }

    case prog8_shapes.step_right(Ink ink) {
        mask >>= 2
        if mask == 0 {
            mask = $c0
            prog8_vera.next()
        }
    }

    case prog8_shapes.step_down(Ink ink) {
        prog8_vera.forward(STRIDE)
    }

    case prog8_shapes.step_left(Ink ink) {
        mask <<= 2
        if mask == 0 {
            mask = 3
            prog8_vera.previous()
        }
    }

    case prog8_shapes.mark(Ink ink) {
        cx16.VERA_DATA0 = cx16.VERA_DATA0 & ~mask | four_pixels[(ink as ubyte) & 3] & mask
    }

    case prog8_shapes.mark_run(Ink ink, uword length) {
        do {
            if mask == $c0 and length >= 4 {
                cx16.VERA_ADDR_H |= prog8_vera.STEP_1
                prog8_vera.fill(four_pixels[(ink as ubyte) & 3], length >> 2)
                cx16.VERA_ADDR_H &= 1
                length &= 3
            } else {
                prog8_shapes.mark(ink)
                prog8_shapes.step_right(ink)
                length--
            }
        } until length == 0
    }

    case prog8_shapes.sample(Ink ink) -> ubyte {
        ubyte bits = cx16.VERA_DATA0 & mask
        return (bits & $55 != 0 as ubyte) | (if bits & $aa == 0 then 0 else 2)
    }

    case prog8_shapes.columns(Ink ink) -> uword {
        return WIDTH
    }

    case prog8_shapes.rows(Ink ink) -> uword {
        return HEIGHT
    }
}
