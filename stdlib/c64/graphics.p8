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
        c64.CIA2PRA = 2
    }

    ; Returns to the text screen.
    sub disable_bitmap_mode() {
        sys.memset(CHARS_ADDRESS, 1000, sc:' ')
        c64.SCROLY = %00011011
        c64.SCROLX = %00001000
        c64.VMCSB = $14
        c64.CIA2DDRA |= 3
        c64.CIA2PRA = 3
    }

    ; Clears the bitmap and sets its two colors.
    sub clear_screen(ubyte pixelcolor, ubyte bgcolor) {
        sys.memset(BITMAP_ADDRESS, 8000, 0)
        sys.memset(CHARS_ADDRESS, 1000, pixelcolor << 4 | bgcolor & 15)
        sys.memset(cbm.Colors, 1000, 255)
    }

    ; Sets a pixel.
    asmsub plot(uword plotx @AX, ubyte ploty @Y) clobbers(A,X,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_B1
            sty  P8ZP_SCRATCH_W2        ; the low byte is the cell's from x, and the row in the cell from y
            eor  P8ZP_SCRATCH_W2
            and  #$f8
            eor  P8ZP_SCRATCH_W2
            sta  P8ZP_SCRATCH_W2
            tya
            lsr  a
            lsr  a
            lsr  a
            tay
            txa
            clc
            adc  cell_rows_msb,y
            sta  P8ZP_SCRATCH_W2+1
            lda  P8ZP_SCRATCH_B1
            and  #7
            tax
            lda  cell_rows_lsb,y
            tay
            lda  masks,x
            ora  (P8ZP_SCRATCH_W2),y
            sta  (P8ZP_SCRATCH_W2),y
            rts
        }}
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
        prog8_shapes.fillrect(SET, xx, yy, width, height)
    }

    ; Draws the outline of a circle, as far as it is on the screen.
    sub circle(uword xcenter, ubyte ycenter, ubyte radius) {
        prog8_shapes.circle(SET, xcenter, ycenter, radius, true)
    }

    ; Fills a circle, as far as it is on the screen.
    sub disc(uword xcenter, ubyte ycenter, ubyte radius) {
        prog8_shapes.disc(SET, xcenter, ycenter, radius, true)
    }

    private uword[25] cell_rows = BITMAP_ADDRESS to BITMAP_ADDRESS + 24 * 320 step 320
    private ubyte[8] masks = [128, 64, 32, 16, 8, 4, 2, 1]

    ; Sets a pixel, and returns the address of its byte and its place there, which `plot` has worked out.
    private asmsub plot_first(uword x @AX, ubyte y @Y) -> uword @AY, ubyte @X {
        %asm {{
            jsr  plot
            tya
            ldy  P8ZP_SCRATCH_W2+1
            clc
            adc  P8ZP_SCRATCH_W2
            bcc  +
            iny
+           rts
        }}
    }

    ; The pen is the address of a byte, and the bit of its pixel there. A cell's eight rows follow one another.
    type Ink = ubyte
    private const Ink SET = 1 as Ink
    private const uword TO_CELL_BELOW = 320 - 8     ; from the end of a cell
    private uword @zp @scratch pen
    private ubyte @scratch mask

    case prog8_shapes.columns(Ink ink) -> uword {
        return WIDTH
    }

    case prog8_shapes.rows(Ink ink) -> uword {
        return HEIGHT
    }

    case prog8_shapes.dot(Ink ink, uword x, uword y) {
        plot(x, lsb(y))
    }

    case prog8_shapes.horizontal(Ink ink, uword x, uword y, uword length) {
        ubyte[8] from_pixel = [255, 127, 63, 31, 15, 7, 3, 1]
        ubyte[8] to_pixel = [128, 192, 224, 240, 248, 252, 254, 255]
        if length == 0
            return
        uword address
        ubyte first
        address, first = plot_first(x, lsb(y))
        ubyte bits = from_pixel[first]
        uword last = length - 1 + first
        ubyte more_bytes = lsb(last >> 3)
        if more_bytes != 0 {
            bits |= @(address)
            do {
                @(address) = bits
                bits = 255
                address += 8
                more_bytes--
            } until more_bytes == 0
        }
        @(address) |= bits & to_pixel[lsb(last) & 7]
    }

    case prog8_shapes.vertical(Ink ink, uword x, uword y, uword length) {
        if lsb(length) == 0
            return
        uword address
        ubyte place
        address, place = plot_first(x, lsb(y))
        ubyte bit = masks[place]
        repeat lsb(length) - 1 {
            address++
            if lsb(address) & 7 == 0
                address += TO_CELL_BELOW
            @(address) |= bit
        }
    }

    ; Every shape sets the pixel at which it starts.
    case prog8_shapes.place(Ink ink, uword x, uword y) {
        ubyte place
        pen, place = plot_first(x, lsb(y))
        mask = masks[place]
    }

    case prog8_shapes.step_down(Ink ink) {
        pen++
        if lsb(pen) & 7 == 0
            pen += TO_CELL_BELOW
    }

    case prog8_shapes.step_across(Ink ink, bool leftwards) {
        if leftwards {
            mask <<= 1
            if mask == 0 {
                mask = 1
                pen -= 8
            }
        } else {
            mask >>= 1
            if mask == 0 {
                mask = 128
                pen += 8
            }
        }
    }

    case prog8_shapes.mark(Ink ink) {
        @(pen) |= mask
    }
}
