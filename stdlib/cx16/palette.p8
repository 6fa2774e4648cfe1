; VERA's 256 colors. A color is a word, $0RGB.
%option ignore_unused

palette {
    ; Loads the default palette.
    alias set_default = cx16.set_default_palette
    ; The ROM bank and address of the default palette.
    alias get_default = cx16.get_default_palette

    private sub aim(ubyte index) {
        prog8_vera.aim(prog8_vera.STEP_1 | 1, lsw(cx16.VERA_PALETTE_BASE) + (index as uword) * 2)
    }

    private inline sub put(uword color) {
        cx16.VERA_DATA0 = lsb(color)
        cx16.VERA_DATA0 = msb(color)
    }

    ; Leaves the port without a step, as Prog8 does.
    private inline sub finish() {
        cx16.VERA_ADDR_H = 1
    }

    ; Sets a color.
    sub set_color(ubyte index, uword color) {
        aim(index)
        put(color)
        finish()
    }

    ; A color, as it was last written.
    sub get_color(ubyte index) -> uword {
        aim(index)
        ubyte low = cx16.VERA_DATA0
        ubyte high = cx16.VERA_DATA0
        finish()
        return mkword(high, low)
    }

    ; Sets colors from a split array of exactly `num_colors` words.
    sub set_rgb(uword palette_words_ptr @halves(num_colors), uword num_colors, ubyte startindex) {
        set_from_halves(palette_words_ptr, palette_words_ptr + num_colors, num_colors, startindex)
    }

    ; Like set_rgb, for words with their bytes exchanged.
    sub set_rgb_be(uword palette_ptr @halves(num_colors), uword num_colors, ubyte startindex) {
        set_from_halves(palette_ptr + num_colors, palette_ptr, num_colors, startindex)
    }

    ; Sets colors from consecutive words.
    sub set_rgb_nosplit(uword palette_words_ptr @holds(num_colors * 2), uword num_colors, ubyte startindex) {
        aim(startindex)
        prog8_vera.send(palette_words_ptr, num_colors * 2)
        finish()
    }

    ; Sets colors from consecutive big-endian words.
    sub set_rgb_be_nosplit(uword palette_ptr @holds(num_colors * 2), uword num_colors, ubyte startindex) {
        aim(startindex)
        if num_colors != 0 {
            ubyte left = lsb(num_colors)
            do {
                cx16.VERA_DATA0 = palette_ptr[1]
                cx16.VERA_DATA0 = palette_ptr[0]
                palette_ptr += 2
                left--
            } until left == 0
        }
        finish()
    }

    private sub set_from_halves(uword lows, uword highs, uword count, ubyte first) {
        aim(first)
        if count != 0 {
            ubyte index = 0
            do {
                cx16.VERA_DATA0 = lows[index]
                cx16.VERA_DATA0 = highs[index]
                index++
            } until index == lsb(count)
        }
        finish()
    }

    ; Sets colors from three bytes each: red, green and blue.
    sub set_rgb8(uword palette_bytes_ptr @holds(num_colors * 3), uword num_colors, ubyte startindex) {
        aim(startindex)
        repeat num_colors {
            uword exchanged = color8to4(palette_bytes_ptr)
            put(mkword(lsb(exchanged), msb(exchanged)))
            palette_bytes_ptr += 3
        }
        finish()
    }

    ; The color nearest to three bytes of red, green and blue, with its bytes exchanged: $GB0R.
    sub color8to4(uword colorpointer) -> uword {
        return mkword(channel8to4(colorpointer[1]) << 4 | channel8to4(colorpointer[2]), channel8to4(colorpointer[0]))
    }

    ; The level from 0 to 15 that is nearest to one from 0 to 255.
    sub channel8to4(ubyte channelvalue) -> ubyte {
        return msb((channelvalue as uword) * 15 + 135)
    }

    ; Makes all colors black.
    sub set_all_black() {
        set_all(0)
    }

    ; Makes all colors white.
    sub set_all_white() {
        set_all($fff)
    }

    private sub set_all(uword color) {
        aim(0)
        repeat 256
            put(color)
        finish()
    }

    ; Sets sixteen greys, from black to white. The four bits that VERA does not use get the level too.
    sub set_grayscale(ubyte startindex) {
        aim(startindex)
        for ubyte level in $00 to $ff step $11
            put(mkword(level, level))
        finish()
    }

    ; Gives the first sixteen colors their default values.
    sub set_default16() {
        uword[16] @nosplit colors = [$000, $fff, $800, $afe, $c4c, $0c5, $00a, $ee7,
                                     $d85, $640, $f77, $333, $777, $af6, $08f, $bbb]
        set_rgb_nosplit(&colors, 16, 0)
    }

    ; Makes the first sixteen colors those of a PAL C64, after Pepto's measurements.
    sub set_c64pepto() {
        uword[16] @nosplit colors = [$000, $fff, $833, $7cc, $839, $5a4, $229, $ef7,
                                     $852, $530, $c67, $444, $777, $af9, $76e, $bbb]
        set_rgb_nosplit(&colors, 16, 0)
    }

    ; Makes the first sixteen colors those of an NTSC C64.
    sub set_c64ntsc() {
        uword[16] @nosplit colors = [$000, $fff, $934, $9ff, $73f, $4b1, $20c, $ee6,
                                     $b53, $830, $f8a, $444, $999, $9f9, $36f, $ccc]
        set_rgb_nosplit(&colors, 16, 0)
    }

    ; Moves the red, green and blue of a color one level towards a target; false if it was there already.
    sub fade_step(ubyte index, uword target_rgb) -> bool {
        uword color = get_color(index) & $fff
        target_rgb &= $fff
        if color == target_rgb
            return false
        ubyte green = approach(lsb(color) >> 4, lsb(target_rgb) >> 4)
        ubyte blue = approach(lsb(color) & 15, lsb(target_rgb) & 15)
        set_color(index, mkword(approach(msb(color), msb(target_rgb)), green << 4 | blue))
        return true
    }

    private sub approach(ubyte level, ubyte target) -> ubyte {
        if level == target
            return level
        return if level < target then level + 1 else level - 1
    }

    ; Does fade_step for a range of colors, both ends included; false if none changed.
    sub fade_step_multi(ubyte startindex, ubyte endindex, uword target_rgb) -> bool {
        bool changed = false
        for index in startindex to endindex {
            if fade_step(index, target_rgb)
                changed = true
        }
        return changed
    }

    ; Like fade_step_multi, with a target for each color in consecutive words.
    sub fade_step_colors(ubyte startindex, ubyte endindex, uword target_colors @holds(1 * 2)) -> bool {
        bool changed = false
        for index in startindex to endindex {
            if fade_step(index, peekw(target_colors))
                changed = true
            target_colors += 2
        }
        return changed
    }
}
