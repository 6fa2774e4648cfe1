; The screen of a console, which has one size and one font, prog8_font. The machine's textio declares DEFAULT_WIDTH and
; DEFAULT_HEIGHT.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    ; Selects the character set with small letters, which the font always has.
    sub lowercase() {
    }

    ; Selects ISO text, which this machine always uses.
    sub iso() {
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
