; A black and white bitmap of 320 by 240 or 640 by 480 pixels, with an optional second buffer.
%option ignore_unused
%import prog8_monogfx
%import prog8_packed

monogfx {
    uword buffer_visible, buffer_back       ; addresses in video memory; drawing goes to buffer_back

    private bool narrow

    ; Shows a cleared bitmap of 320 by 240.
    sub lores() {
        narrow = true
        show(320, 240)
    }

    ; Shows a cleared bitmap of 640 by 480.
    sub hires() {
        narrow = false
        show(640, 480)
    }

    private sub show(uword columns, uword rows) {
        width = columns
        height = rows
        buffer_visible = 0
        buffer_back = 0
        mode = MODE_NORMAL
        clear_screen(false)
        prog8_vera.show_bitmap(0, not narrow)
    }

    ; Returns to the text screen.
    sub textmode() {
        prog8_vera.show_text()
    }

    ; Sends drawing to a hidden buffer, which swap_buffers shows. Call it after lores or hires, and then
    ; clear_screen.
    sub enable_doublebuffer() {
        buffer_visible = 0
        buffer_back = if narrow then $2800 else $9800
    }

    ; Shows the buffer that was drawn in, and sends drawing to the other.
    sub swap_buffers(bool wait_for_vsync) {
        if wait_for_vsync
            sys.waitvsync()
        swap(buffer_visible, buffer_back)
        cx16.VERA_CTRL = 0
        cx16.VERA_L0_TILEBASE = cx16.VERA_L0_TILEBASE & 1 | msb(buffer_visible) >> 1
    }

    ; Sets or clears all pixels.
    sub clear_screen(bool draw) {
        prog8_vera.aim(prog8_vera.STEP_1, buffer_back)
        prog8_vera.fill(if draw then 255 else 0, if narrow then 9600 else 38400)
        prog8_vera.aim(prog8_vera.STEP_1, buffer_back)
    }

    ; Sets or clears the area around a pixel. While stippling, it does that either way. Overwrites a RAM bank.
    sub fill(uword x, uword y, bool draw, ubyte stack_rambank) {
        prog8_fill_memory.bank = stack_rambank
        prog8_flood.fill(ink_of(draw), x, y, draw as ubyte)
    }

    ; Points VERA's port 0 at the byte of a pixel, with a step of 1.
    sub position(uword xx, uword yy) {
        prog8_packed.aim(0 as Ink, xx, yy)
        prog8_vera.start_steps(prog8_vera.STEP_1)
    }

    ; Like position, for both of VERA's ports.
    sub position2(uword xx, uword yy) {
        position(xx, yy)
        cx16.vaddr_clone(0)
    }

    ; Selects the character set of `text`, numbered as for cx16.screen_set_charset.
    sub text_charset(ubyte charset) {
        cx16.screen_set_charset(charset, 0)
    }

    private uword[240] narrow_rows = 0 to 239 * 40 step 40
    private ubyte[8] masks = [128, 64, 32, 16, 8, 4, 2, 1]

    ; Points port 0, without a step, at the byte of a pixel. Both narrow buffers start at a whole page, in bank 0.
    private inline asmsub aim_narrow(uword x @AX, ubyte y @Y) clobbers(A) {
        %asm {{
            stz  cx16.VERA_CTRL
            stz  cx16.VERA_ADDR_H
            cpx  #1
            ror  a
            lsr  a
            lsr  a
            clc
            adc  monogfx.narrow_rows_lsb,y
            sta  cx16.VERA_ADDR_L
            lda  monogfx.narrow_rows_msb,y
            adc  monogfx.buffer_back+1
            sta  cx16.VERA_ADDR_M
        }}
    }

    private sub aim_wide(uword x, uword y) {
        prog8_packed.offset = (x >> 3) + buffer_back
        prog8_packed.aim_in_row(y, 4)
    }

    case prog8_packed.aim(Ink ink, uword x, uword y) {
        if narrow
            aim_narrow(x, lsb(y))
        else
            aim_wide(x, y)
    }

    private inline sub row_step() -> ubyte {
        return if narrow then prog8_vera.STEP_40 else prog8_vera.STEP_80
    }

    private sub is_set(uword x, uword y) -> bool {
        prog8_packed.aim(0 as Ink, x, y)
        return cx16.VERA_DATA0 & masks[lsb(x) & 7] != 0
    }

    ; The bits of a row's bytes that stippling sets.
    private inline sub stipple(uword y) -> ubyte {
        return if lsb(y) & 1 == 0 then $55 else $aa
    }

    ; Chooses the paint that sets, clears or inverts. Stippling is up to each shape.
    private sub dip(Ink ink) {
        prog8_packed.erased = 255
        prog8_packed.flipped = 0
        if (ink as ubyte) != 0 {
            prog8_packed.flipped = 255
            if mode == MODE_INVERT
                prog8_packed.erased = 0
        }
    }

    private sub draw_glyph(uword x, uword y, bool draw, ubyte character) {
        dip(ink_of(draw))
        prog8_vera.aim_at_glyph(character)
        prog8_packed.aim(0 as Ink, x, y)
        ubyte step_bits = row_step()
        repeat 8 {
            prog8_packed.stamp(cx16.VERA_DATA1, lsb(x) & 7)
            prog8_vera.move(step_bits)
        }
    }

    case prog8_shapes.dot(Ink ink, uword x, uword y) {
        prog8_packed.aim(ink, x, y)
        ubyte bit = masks[lsb(x) & 7]
        if (ink as ubyte) == 0 or mode == MODE_STIPPLE and (lsb(x) ^ lsb(y)) & 1 == 0
            cx16.VERA_DATA0 &= ~bit
        else if mode == MODE_INVERT
            cx16.VERA_DATA0 ^= bit
        else
            cx16.VERA_DATA0 |= bit
    }

    case prog8_shapes.horizontal(Ink ink, uword x, uword y, uword length) {
        dip(ink)
        if mode == MODE_STIPPLE {
            ubyte pattern = stipple(y)
            prog8_packed.flipped &= pattern
            if length <= 8
                prog8_packed.erased = pattern
        }
        prog8_packed.horizontal(ink, x, y, length, mode == MODE_INVERT and prog8_packed.erased == 0)
    }

    case prog8_shapes.vertical(Ink ink, uword x, uword y, uword length) {
        const ubyte DOUBLE_STEP = $10
        dip(ink)
        ubyte step_bits = row_step()
        if mode == MODE_STIPPLE and (ink as ubyte) != 0 {
            if (lsb(x) ^ lsb(y)) & 1 == 0
                y++
            else
                length++
            length >>= 1
            step_bits += DOUBLE_STEP
        }
        prog8_packed.aim(ink, x, y)
        prog8_packed.vertical(masks[lsb(x) & 7], step_bits, length)
    }

    ; The pen is VERA's port 0, and the bit of its pixel in that byte.
    private ubyte @scratch mask

    case prog8_shapes.place(Ink ink, uword x, uword y) {
        dip(ink)
        if mode == MODE_STIPPLE
            prog8_packed.flipped &= stipple(y)
        mask = masks[lsb(x) & 7]
        prog8_packed.aim(ink, x, y)
    }

    case prog8_shapes.step_down(Ink ink) {
        prog8_vera.move(row_step())
        if mode == MODE_STIPPLE and (ink as ubyte) != 0
            prog8_packed.flipped ^= 255
    }

    case prog8_shapes.step_across(Ink ink, bool leftwards) {
        if leftwards {
            mask <<= 1
            if mask == 0 {
                mask = 1
                prog8_vera.move(prog8_vera.STEP_1 | prog8_vera.BACKWARDS)
            }
        } else {
            mask >>= 1
            if mask == 0 {
                mask = 128
                prog8_vera.move(prog8_vera.STEP_1)
            }
        }
    }

    case prog8_shapes.mark(Ink ink) {
        prog8_packed.paint(mask)
    }

    case prog8_flood.run_start(Ink ink, uword x, uword y, ubyte color) -> uword {
        return prog8_packed.run_start(ink, x, y, eight_pixels(color))
    }

    case prog8_flood.run_end(Ink ink, uword x, uword y, ubyte color, uword limit) -> uword {
        return prog8_packed.run_end(ink, x, y, eight_pixels(color), limit)
    }

    case prog8_flood.cover(Ink ink, uword x, uword y, uword length) {
        prog8_packed.erased = 255
        prog8_packed.flipped = if mode == MODE_STIPPLE then stipple(y) else eight_pixels(ink as ubyte)
        prog8_packed.horizontal(ink, x, y, length, false)
    }

    private inline sub eight_pixels(ubyte color) -> ubyte {
        return if color == 0 then 0 else 255
    }
}
