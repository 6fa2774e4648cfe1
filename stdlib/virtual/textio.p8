; Text on standard output and from standard input.
%option no_symbol_prefixing, ignore_unused
%import prog8_host
%import prog8_print
%import prog8_terminal
%import prog8_petscii

txt {
    const ubyte DEFAULT_WIDTH = 80
    const ubyte DEFAULT_HEIGHT = 30

    ; Prints a character.
    sub chrout(ubyte char) {
        prog8_host.put_char(char)
    }

    ; Reads a line of at most 80 characters into `buffer`, ends it with 0 and returns its length.
    sub input_chars(str buffer) -> ubyte {
        ubyte count = 0
        repeat {
            word character = prog8_host.get_char()
            if character < 0 or character == 10
                break
            if character != 13 and count < 80 {
                buffer[count] = lsb(character)
                count++
            }
        }
        buffer[count] = 0
        return count
    }

    ; Waits for a key and returns it; 0 at the end of the input.
    sub waitkey() -> ubyte {
        word character = prog8_host.get_char()
        return if character < 0 then 0 else lsb(character)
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
