; Text through the `console_port` of the machine's description, to an ANSI terminal. If the port needs setting up or
; waiting for, replace `chrout` and `getkey` in a block `txt` with `%option merge`.
%option no_symbol_prefixing, ignore_unused
%import prog8_print
%import prog8_terminal

txt {
    const ubyte DEFAULT_WIDTH = 80
    const ubyte DEFAULT_HEIGHT = 24

    private inline asmsub send(ubyte character @A) {
        %asm {{
            sta  PROG8_CONSOLE_PORT
        }}
    }

    private inline asmsub receive() -> ubyte @A {
        %asm {{
            lda  PROG8_CONSOLE_PORT
        }}
    }

    ; Prints a character.
    sub chrout(ubyte char) {
        send(char)
    }

    ; The next character of the input, or 0 if there is none.
    sub getkey() -> ubyte {
        return receive()
    }

    ; Waits for a key and returns it.
    sub waitkey() -> ubyte {
        repeat {
            ubyte key = getkey()
            if key != 0
                return key
        }
    }

    ; Reads a line of at most 80 characters into `buffer`, ends it with 0 and returns its length.
    sub input_chars(str buffer) -> ubyte {
        ubyte count = 0
        repeat {
            ubyte key = waitkey()
            if key == 10 or key == 13
                break
            if count < 80 {
                buffer[count] = key
                count++
            }
        }
        buffer[count] = 0
        return count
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
