; A black and white bitmap of 320 by 240 or 640 by 480 pixels, with an optional second buffer.
%option ignore_unused
%import prog8_monogfx

monogfx {
    uword buffer_visible, buffer_back       ; addresses in video memory; drawing goes to buffer_back

    private ubyte stride

    ; Shows a cleared bitmap of 320 by 240.
    sub lores() {
        show(false)
    }

    ; Shows a cleared bitmap of 640 by 480.
    sub hires() {
        show(true)
    }

    private sub show(bool large) {
        prog8_vera.show_bitmap(0, large)
        stride = if large then 80 else 40
        width = (stride as uword) * 8
        height = if large then 480 else 240
        buffer_visible = 0
        buffer_back = 0
        mode = MODE_NORMAL
        clear_screen(false)
    }

    ; Returns to the text screen.
    sub textmode() {
        prog8_vera.show_text()
    }

    ; Sends drawing to a hidden buffer, which swap_buffers shows. Call it after lores or hires.
    sub enable_doublebuffer() {
        buffer_visible = 0
        buffer_back = if stride == 40 then $2800 else $9800
        clear_screen(false)
    }

    ; Shows the buffer that was drawn in, and sends drawing to the other.
    sub swap_buffers(bool wait_for_vsync) {
        if wait_for_vsync
            sys.waitvsync()
        swap(buffer_visible, buffer_back)
        cx16.VERA_L0_TILEBASE = cx16.VERA_L0_TILEBASE & 1 | msb(buffer_visible) >> 1
    }

    ; Sets or clears all pixels.
    sub clear_screen(bool draw) {
        prog8_vera.aim(prog8_vera.STEP_1, buffer_back)
        prog8_vera.fill(if draw then 255 else 0, if stride == 40 then 9600 else 38400)
    }

    ; Sets or clears the area around a pixel. Overwrites a RAM bank.
    sub fill(uword x, uword y, bool draw, ubyte stack_rambank) {
        prog8_fill_memory.bank = stack_rambank
        flood(x, y, draw)
    }

    ; Points VERA's port 0 at the byte of a pixel, without a step.
    sub position(uword xx, uword yy) {
        uword offset = yy * 40
        if stride != 40
            offset <<= 1
        offset += xx >> 3
        uword address = buffer_back + offset
        prog8_vera.aim(address < offset as ubyte, address)
    }

    ; Points both of VERA's ports at the byte of a pixel, without a step.
    sub position2(uword xx, uword yy) {
        position(xx, yy)
        cx16.vaddr_clone(0)
    }

    ; Selects the character set of `text`, numbered as for cx16.screen_set_charset.
    sub text_charset(ubyte charset) {
        cx16.screen_set_charset(charset, 0)
    }

    private alias glyph_row = prog8_vera.glyph_row

    ; The pen is VERA's port 0, the bit of its pixel in that byte, and the bits of this row that stippling sets.
    private ubyte @scratch mask, stipple

    case prog8_shapes.place(Ink ink, uword x, uword y) {
        ubyte[8] masks = [128, 64, 32, 16, 8, 4, 2, 1]
        position(x, y)
        mask = masks[lsb(x) & 7]
        stipple = if lsb(y) & 1 == 0 then $55 else $aa
    }

    case prog8_shapes.step_right(Ink ink) {
        mask >>= 1
        if mask == 0 {
            mask = 128
            prog8_vera.next()
        }
    }

    case prog8_shapes.step_down(Ink ink) {
        prog8_vera.forward(stride)
        stipple = ~stipple
    }

    case prog8_shapes.step_left(Ink ink) {
        mask <<= 1
        if mask == 0 {
            mask = 1
            prog8_vera.previous()
        }
    }

    private inline sub paint(Ink ink, ubyte bits) {
        if (ink as ubyte) == 0
            cx16.VERA_DATA0 &= ~bits
        else if mode == MODE_NORMAL
            cx16.VERA_DATA0 |= bits
        else if mode == MODE_INVERT
            cx16.VERA_DATA0 ^= bits
        else
            cx16.VERA_DATA0 |= bits & stipple
    }

    case prog8_shapes.mark(Ink ink) {
        paint(ink, mask)
    }

    case prog8_shapes.mark_run(Ink ink, uword length) {
        do {
            ubyte bits = 255
            if mask == 128 and length >= 8 {
                length -= 8
            } else {
                bits = 0
                do {
                    bits |= mask
                    mask >>= 1
                    length--
                } until mask == 0 or length == 0
                mask = 128
            }
            paint(ink, bits)
            prog8_vera.next()
        } until length == 0
    }

    case prog8_shapes.sample(Ink ink) -> ubyte {
        return cx16.VERA_DATA0 & mask != 0 as ubyte
    }
}
