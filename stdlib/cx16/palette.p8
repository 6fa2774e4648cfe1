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

    ; Sets a color.
    sub set_color(ubyte index, uword color) {
        aim(index)
        put(color)
    }

    ; A color, as it was last written.
    sub get_color(ubyte index) -> uword {
        aim(index)
        ubyte low = cx16.VERA_DATA0
        return mkword(cx16.VERA_DATA0, low)
    }

    ; Sets colors from a split array of exactly `num_colors` words.
    sub set_rgb(uword palette_words_ptr @halves(num_colors), uword num_colors, ubyte startindex) {
        set_from(palette_words_ptr, palette_words_ptr + num_colors, 1, num_colors, startindex)
    }

    ; Like set_rgb, for words with their bytes exchanged.
    sub set_rgb_be(uword palette_ptr @halves(num_colors), uword num_colors, ubyte startindex) {
        set_from(palette_ptr + num_colors, palette_ptr, 1, num_colors, startindex)
    }

    ; Sets colors from consecutive words.
    sub set_rgb_nosplit(uword palette_words_ptr @holds(num_colors * 2), uword num_colors, ubyte startindex) {
        aim(startindex)
        prog8_vera.send(palette_words_ptr, num_colors * 2)
    }

    ; Sets colors from consecutive big-endian words.
    sub set_rgb_be_nosplit(uword palette_ptr @holds(num_colors * 2), uword num_colors, ubyte startindex) {
        set_from(palette_ptr + 1, palette_ptr, 2, num_colors, startindex)
    }

    private sub set_from(uword lows, uword highs, ubyte stride, uword count, ubyte first) {
        aim(first)
        repeat count {
            put(mkword(@(highs), @(lows)))
            lows += stride
            highs += stride
        }
    }

    ; Sets colors from three bytes each: red, green and blue.
    sub set_rgb8(uword palette_bytes_ptr @holds(num_colors * 3), uword num_colors, ubyte startindex) {
        aim(startindex)
        repeat num_colors {
            put(color8to4(palette_bytes_ptr))
            palette_bytes_ptr += 3
        }
    }

    ; The color nearest to three bytes of red, green and blue.
    sub color8to4(uword colorpointer) -> uword {
        return mkword(channel8to4(colorpointer[0]), channel8to4(colorpointer[1]) << 4 | channel8to4(colorpointer[2]))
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
    }

    ; Sets sixteen greys, from black to white.
    sub set_grayscale(ubyte startindex) {
        aim(startindex)
        for level in 0 to 15
            put(mkword(level, level << 4 | level))
    }

    ; Gives the first sixteen colors their default values.
    sub set_default16() {
        uword[16] @nosplit colors = [$000, $fff, $800, $afe, $c4c, $0c5, $00a, $ee7,
                                     $d85, $640, $f77, $333, $777, $af6, $08f, $bbb]
        set_rgb_nosplit(&colors, 16, 0)
    }

    ; Makes the first sixteen colors those of a PAL C64, as Pepto measured them.
    sub set_c64pepto() {
        uword[16] @nosplit colors = [$000, $fff, $633, $7aa, $748, $584, $327, $bc7,
                                     $752, $430, $965, $444, $666, $9c8, $66b, $999]
        set_rgb_nosplit(&colors, 16, 0)
    }

    ; Makes the first sixteen colors those of an NTSC C64.
    sub set_c64ntsc() {
        uword[16] @nosplit colors = [$000, $fff, $733, $5aa, $648, $584, $237, $cb7,
                                     $842, $530, $a65, $444, $666, $9c8, $56b, $999]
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
