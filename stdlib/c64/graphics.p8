; Points, lines and shapes on a bitmap. It has 320 by 200 pixels in two colors, and takes $5c00 to $7f3f.
%option ignore_unused
%import prog8_shapes

graphics {
    const uword WIDTH = 320
    const ubyte HEIGHT = 200
    const uword BITMAP_ADDRESS = $6000
    const uword CHARS_ADDRESS = $5c00
    private const uword P8_BITMAP_FIRST = CHARS_ADDRESS
    private const uword P8_BITMAP_LAST = BITMAP_ADDRESS + 7999

    ; Shows the bitmap, cleared, in white on black.
    sub enable_bitmap_mode() {
        clear_screen(1, 0)
        c64.SCROLY = %00111011
        c64.SCROLX = %00001000
        c64.VMCSB = $78
        c64.CIA2DDRA |= 3
        c64.CIA2PRA = c64.CIA2PRA & $fc | 2
    }

    ; Returns to the text screen.
    sub disable_bitmap_mode() {
        c64.SCROLY = %00011011
        c64.SCROLX = %00001000
        c64.VMCSB = $14
        c64.CIA2PRA |= 3
    }

    ; Clears the bitmap and sets its two colors.
    sub clear_screen(ubyte pixelcolor, ubyte bgcolor) {
        sys.memset(BITMAP_ADDRESS, 8000, 0)
        sys.memset(CHARS_ADDRESS, 1000, pixelcolor << 4 | bgcolor & 15)
    }

    ; Sets a pixel.
    asmsub plot(uword plotx @AX, ubyte ploty @Y) clobbers(A,X,Y) {
        prog8_shapes.dot(SET, plotx, ploty)
    }

    ; Draws a line to the right.
    sub horizontal_line(uword xx, ubyte yy, uword length) {
        prog8_shapes.horizontal(SET, xx, yy, length)
    }

    ; Draws a line downwards.
    sub vertical_line(uword xx, ubyte yy, ubyte height) {
        prog8_shapes.vertical(SET, xx, yy, height)
    }

    ; Draws a line.
    sub line(uword x1, ubyte y1, uword x2, ubyte y2) {
        prog8_shapes.line(SET, x1, y1, x2, y2)
    }

    ; Draws the outline of a rectangle.
    sub rect(uword xx, ubyte yy, uword width, ubyte height) {
        prog8_shapes.rect(SET, xx, yy, width, height, false)
    }

    ; Fills a rectangle.
    sub fillrect(uword xx, ubyte yy, uword width, ubyte height) {
        prog8_shapes.fillrect(SET, xx, yy, width, height, false)
    }

    ; Draws the outline of a circle, as far as it is on the screen.
    sub circle(uword xcenter, ubyte ycenter, ubyte radius) {
        prog8_shapes.circle(SET, xcenter, ycenter, radius, true)
    }

    ; Fills a circle, as far as it is on the screen.
    sub disc(uword xcenter, ubyte ycenter, ubyte radius) {
        prog8_shapes.disc(SET, xcenter, ycenter, radius, true)
    }

    ; The pen is the address of a byte, and the bit of its pixel there. A cell's eight rows follow one another.
    type Ink = ubyte
    private const Ink SET = 1 as Ink
    private uword @zp @scratch pen
    private ubyte @scratch mask

    case prog8_shapes.place(Ink ink, uword x, uword y) {
        uword[25] cell_rows = BITMAP_ADDRESS to BITMAP_ADDRESS + 24 * 320 step 320
        ubyte[8] masks = [128, 64, 32, 16, 8, 4, 2, 1]
        pen = cell_rows[lsb(y) >> 3] + mkword(msb(x), lsb(x) & $f8 | lsb(y) & 7)
        mask = masks[lsb(x) & 7]
    }

    case prog8_shapes.step_right(Ink ink) {
        mask >>= 1
        if mask == 0 {
            mask = 128
            pen += 8
        }
    }

    case prog8_shapes.step_down(Ink ink) {
        pen++
        if lsb(pen) & 7 == 0
            pen += 312
    }

    case prog8_shapes.step_left(Ink ink) {
        mask <<= 1
        if mask == 0 {
            mask = 1
            pen -= 8
        }
    }

    case prog8_shapes.mark(Ink ink) {
        @(pen) |= mask
    }

    case prog8_shapes.mark_run(Ink ink, uword length) {
        do {
            if mask == 128 and length >= 8 {
                @(pen) = 255
                pen += 8
                length -= 8
            } else {
                prog8_shapes.mark(ink)
                prog8_shapes.step_right(ink)
                length--
            }
        } until length == 0
    }

    case prog8_shapes.columns(Ink ink) -> uword {
        return WIDTH
    }

    case prog8_shapes.rows(Ink ink) -> uword {
        return HEIGHT
    }
}
