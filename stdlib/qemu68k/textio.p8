; Text on the board's serial console, which is taken to be an ANSI terminal.
%option no_symbol_prefixing, ignore_unused
%import prog8_print
%import prog8_terminal
%import prog8_petscii

txt {
    const ubyte DEFAULT_WIDTH = 80
    const ubyte DEFAULT_HEIGHT = 25

    alias chrin = qemu.chrin
    alias keypressed = qemu.keypressed

    ; Prints a character.
    asmsub chrout(ubyte char @D0) {
        qemu.chrout(char)
    }

    ; Reads a line of at most 80 characters into `buffer`, ends it with 0 and returns its length.
    sub input_chars(str buffer) -> ubyte {
        ubyte count = 0
        repeat {
            ubyte character = qemu.chrin()
            if character == 10 or character == 13
                break
            if count < 80 {
                buffer[count] = character
                count++
            }
        }
        buffer[count] = 0
        return count
    }

    ; Waits for a key and returns it.
    sub waitkey() -> ubyte {
        return qemu.chrin()
    }

    ; The number of columns.
    sub width() -> ubyte {
        return DEFAULT_WIDTH
    }

    ; The number of rows.
    sub height() -> ubyte {
        return DEFAULT_HEIGHT
    }

    ; The number of columns and of rows.
    sub size() -> ubyte, ubyte {
        return DEFAULT_WIDTH, DEFAULT_HEIGHT
    }
}
