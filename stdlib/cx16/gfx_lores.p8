; A bitmap of 320 by 240 pixels in 256 colors, laid out as in screen mode 128.
%option ignore_unused
%import buffers
%import verafx
%import prog8_flood
%import prog8_shapes

gfx_lores {
    const uword WIDTH = 320
    const ubyte HEIGHT = 240

    private bool inverts

    ; Shows the bitmap, cleared to color 0.
    sub graphics_mode() {
        cx16.set_screen_mode(128)
        inverts = false
        clear_screen(0)
    }

    ; Returns to the text screen.
    sub text_mode() {
        cx16.set_screen_mode(0)
    }

    ; Makes drawing combine its color with the pixel's by exclusive or, so that drawing again undoes it. `text` and
    ; `fill` take no notice.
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
        position(x, y)
        return cx16.VERA_DATA0
    }

    ; Chooses the pixel at which next_pixel and its kin go on.
    asmsub position(uword x @AX, ubyte y @Y) {
        cx16.VERA_ADDR_H = locate(x, y) | prog8_vera.STEP_1
    }

    ; Colors the next pixel.
    inline asmsub next_pixel(ubyte color @A) {
        %asm {{
            sta  cx16.VERA_DATA0
        }}
    }

    ; Copies colors from memory to the next pixels.
    asmsub next_pixels(uword pixels @AY, uword amount @R0) clobbers(A,X,Y) {
        prog8_vera.send(pixels, amount)
    }

    ; Gives each of the next eight pixels one of two colors, by the bits from the highest down.
    asmsub set_8_pixels_from_bits(ubyte bits @R0, ubyte oncolor @A, ubyte offcolor @Y) clobbers(X) {
        prog8_vera.send_choices(bits, oncolor, offcolor)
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
        prog8_shapes.fillrect(color as Ink, xx, yy, rwidth, rheight)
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
    sub fill(uword x, ubyte y, ubyte new_color, ubyte stack_rambank) {
        prog8_fill_memory.bank = stack_rambank
        prog8_flood.fill(new_color as Ink, x, y, new_color)
    }

    ; Draws text that is given as numbers of characters in the set, such as screen codes.
    sub text(uword xx, uword yy, ubyte color, str textptr) {
        while @(textptr) != 0 {
            prog8_vera.aim_at_glyph(@(textptr))
            for row in 0 to 7 {
                position(xx, lsb(yy) + row)
                stencil(cx16.VERA_DATA1, color)
            }
            xx += 8
            textptr++
        }
    }

    ; Selects the character set of `text`, numbered as for cx16.screen_set_charset.
    sub text_charset(ubyte charset) {
        cx16.screen_set_charset(charset, 0)
    }

    ; Colors those of the next pixels whose bits are set.
    private asmsub stencil(ubyte bits @A, ubyte color @X) clobbers(A,Y) {
        %asm {{
            bra  _next
_set        stx  cx16.VERA_DATA0
_next       asl  a
            bcs  _set
            beq  _done
            ldy  cx16.VERA_DATA0
            bra  _next
_done       rts
        }}
    }

    ; Reads pixels for as long as they have a color, and counts up for each, but not past 0.
    private asmsub count_while(ubyte color @A, uword counter @XY) -> uword @XY {
        %asm {{
-           cmp  cx16.VERA_DATA0
            bne  +
            inx
            bne  -
            iny
            bne  -
+           rts
        }}
    }

    ; The pen is VERA's port 0.
    type Ink = ubyte

    ; Gives the selected port the lower 16 bits of a pixel's address, and returns the bank.
    private inline asmsub locate(uword x @AX, ubyte y @Y) -> ubyte @A {
        %asm {{
            clc
            adc  gfx_lores.row_starts,y
            sta  cx16.VERA_ADDR_L
            txa
            adc  gfx_lores.row_starts+240,y
            sta  cx16.VERA_ADDR_M
            bcs  +
            cpy  #205                   ; the first row that starts in bank 1
+           lda  #0
            rol  a
        }}
    }

    private asmsub row_starts() {
        %asm {{
            .byte <(range(240) * 320)
            .byte >(range(240) * 320)
            ; !notreached!
        }}
    }

    case prog8_shapes.columns(Ink ink) -> uword {
        return WIDTH
    }

    case prog8_shapes.rows(Ink ink) -> uword {
        return HEIGHT
    }

    case prog8_shapes.dot(Ink ink, uword x, uword y) {
        cx16.VERA_ADDR_H = locate(x, lsb(y))
        prog8_shapes.mark(ink)
    }

    case prog8_shapes.horizontal(Ink ink, uword x, uword y, uword length) {
        position(x, lsb(y))
        mark_many(ink, length)
    }

    case prog8_shapes.vertical(Ink ink, uword x, uword y, uword length) {
        position(x, lsb(y))
        cx16.VERA_ADDR_H ^= prog8_vera.STEP_1 ^ prog8_vera.STEP_320
        mark_many(ink, length)
    }

    private inline sub mark_many(Ink ink, uword count) {
        if inverts {
            prog8_vera.inverted = ink as ubyte
            prog8_vera.alter(count, 255)
        } else {
            prog8_vera.fill(ink as ubyte, count)
        }
    }

    case prog8_shapes.place(Ink ink, uword x, uword y) {
        position(x, lsb(y))
        prog8_vera.stop_steps()
    }

    case prog8_shapes.step_down(Ink ink) {
        prog8_vera.move(prog8_vera.STEP_320)
    }

    case prog8_shapes.step_across(Ink ink, bool leftwards) {
        prog8_vera.move(if leftwards then prog8_vera.STEP_1 | prog8_vera.BACKWARDS else prog8_vera.STEP_1)
    }

    case prog8_shapes.mark(Ink ink) {
        cx16.VERA_DATA0 = if inverts then cx16.VERA_DATA0 ^ (ink as ubyte) else ink as ubyte
    }

    case prog8_flood.color_at(Ink ink, uword x, uword y) -> ubyte {
        return pget(x, lsb(y))
    }

    case prog8_flood.run_start(Ink ink, uword x, uword y, ubyte color) -> uword {
        position(x, lsb(y))
        prog8_vera.start_steps(prog8_vera.BACKWARDS)
        return ~count_while(color, ~x) + 1
    }

    case prog8_flood.run_end(Ink ink, uword x, uword y, ubyte color, uword limit) -> uword {
        position(x, lsb(y))
        return limit + count_while(color, x - limit)
    }

    case prog8_flood.cover(Ink ink, uword x, uword y, uword length) {
        position(x, lsb(y))
        prog8_vera.fill(ink as ubyte, length)
    }
}
