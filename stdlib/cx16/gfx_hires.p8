; A bitmap of 640 by 480 pixels in 4 colors.
%option ignore_unused
%import buffers
%import prog8_flood
%import prog8_packed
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
        position(0, 0)
    }

    ; The color of a pixel.
    sub pget(uword xx, uword yy) -> ubyte {
        prog8_packed.aim(0 as Ink, xx << 1, yy)
        ubyte bits = cx16.VERA_DATA0
        if lsb(xx) & 2 == 0
            bits >>= 4
        if lsb(xx) & 1 == 0
            bits >>= 2
        return bits & 3
    }

    ; Chooses the group of four pixels at which next_pixel and its kin go on.
    sub position(uword xx, uword yy) {
        prog8_packed.aim(0 as Ink, xx << 1, yy)
        prog8_vera.start_steps(prog8_vera.STEP_1)
    }

    ; Like position, and points VERA's port 1 there too if `also_port_1`.
    sub position2(uword xx, uword yy, bool also_port_1) {
        position(xx, yy)
        if also_port_1
            cx16.vaddr_clone(0)
    }

    ; Writes the next byte, which holds four pixels.
    inline asmsub next_pixel(ubyte color @A) {
        %asm {{
            sta  cx16.VERA_DATA0
        }}
    }

    ; Copies `amount` bytes, of four pixels each, from memory to the next ones.
    asmsub next_pixels(uword pixels @AY, uword amount @R0) clobbers(A,X,Y) {
        prog8_vera.send(pixels, amount)
    }

    ; Gives each of the next eight bytes, of four pixels, one of two values, by the bits from the highest down.
    asmsub set_8_pixels_from_bits(ubyte bits @R0, ubyte oncolor @A, ubyte offcolor @Y) clobbers(X) {
        prog8_vera.send_choices(bits, oncolor, offcolor)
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
        prog8_shapes.fillrect(color as Ink, xx, yy, rwidth, rheight)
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
        prog8_shapes.safe_fillrect(color as Ink, xx, yy, rwidth, rheight)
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
        prog8_flood.fill(new_color as Ink, x, y, new_color & 3)
    }

    ; Draws text that is given as numbers of characters in the set, such as screen codes.
    sub text(uword xx, uword yy, ubyte color, str sctextptr) {
        ubyte[16] doubled = [$00, $03, $0c, $0f, $30, $33, $3c, $3f, $c0, $c3, $cc, $cf, $f0, $f3, $fc, $ff]
        ubyte shift = (lsb(xx) & 3) << 1
        while @(sctextptr) != 0 {
            prog8_vera.aim_at_glyph(@(sctextptr))
            prog8_shapes.place(color as Ink, xx, yy)
            repeat 8 {
                ubyte bits = cx16.VERA_DATA1
                prog8_packed.stamp(doubled[bits >> 4], shift)
                prog8_vera.move(prog8_vera.STEP_1)
                prog8_packed.stamp(doubled[bits & 15], shift)
                prog8_vera.move(prog8_vera.STEP_1 | prog8_vera.BACKWARDS)
                prog8_vera.move(prog8_vera.STEP_160)
            }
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

    case prog8_shapes.columns(Ink ink) -> uword {
        return WIDTH
    }

    case prog8_shapes.rows(Ink ink) -> uword {
        return HEIGHT
    }

    case prog8_packed.aim(Ink ink, uword x, uword y) {
        prog8_packed.offset = x >> 3
        prog8_packed.aim_in_row(y, 5)
    }

    private inline sub dip(Ink ink) {
        prog8_packed.erased = 255
        prog8_packed.flipped = four_pixels[(ink as ubyte) & 3]
    }

    case prog8_shapes.dot(Ink ink, uword x, uword y) {
        prog8_shapes.place(ink, x, y)
        prog8_shapes.mark(ink)
    }

    case prog8_shapes.horizontal(Ink ink, uword x, uword y, uword length) {
        dip(ink)
        prog8_packed.horizontal(ink, x << 1, y, length << 1, false)
    }

    case prog8_shapes.vertical(Ink ink, uword x, uword y, uword length) {
        prog8_shapes.place(ink, x, y)
        prog8_packed.vertical(mask, prog8_vera.STEP_160, length)
    }

    case prog8_shapes.place(Ink ink, uword x, uword y) {
        ubyte[4] masks = [$c0, $30, $0c, $03]
        dip(ink)
        mask = masks[lsb(x) & 3]
        prog8_packed.aim(ink, x << 1, y)
    }

    case prog8_shapes.step_down(Ink ink) {
        prog8_vera.move(prog8_vera.STEP_160)
    }

    case prog8_shapes.step_across(Ink ink, bool leftwards) {
        if leftwards {
            mask <<= 2
            if mask == 0 {
                mask = $03
                prog8_vera.move(prog8_vera.STEP_1 | prog8_vera.BACKWARDS)
            }
        } else {
            mask >>= 2
            if mask == 0 {
                mask = $c0
                prog8_vera.move(prog8_vera.STEP_1)
            }
        }
    }

    case prog8_shapes.mark(Ink ink) {
        prog8_packed.paint(mask)
    }

    case prog8_flood.color_at(Ink ink, uword x, uword y) -> ubyte {
        return pget(x, y)
    }

    case prog8_flood.run_start(Ink ink, uword x, uword y, ubyte color) -> uword {
        return (prog8_packed.run_start(ink, x << 1, y, four_pixels[color]) + 1) >> 1
    }

    case prog8_flood.run_end(Ink ink, uword x, uword y, ubyte color, uword limit) -> uword {
        return prog8_packed.run_end(ink, x << 1, y, four_pixels[color], limit << 1) >> 1
    }

    case prog8_flood.cover(Ink ink, uword x, uword y, uword length) {
        prog8_shapes.horizontal(ink, x, y, length)
    }
}
