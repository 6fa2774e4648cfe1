; Text on the screen and from the keyboard.
%option no_symbol_prefixing, ignore_unused
%import prog8_color_screen

txt {
    ; Selects the character set with small letters.
    sub lowercase() {
        c64.VMCSB |= 2
    }

    ; Selects the character set with capitals and graphics.
    sub uppercase() {
        c64.VMCSB &= ~2
    }

    ; Sounds the bell.
    sub bell() {
        c64.MVOL = 11
        c64.AD1 = $37
        c64.SR1 = 0
        c64.FREQ1 = 8500
        c64.CR1 = $10
        c64.CR1 = $11
    }

    ; The number of columns.
    asmsub width() clobbers(X,Y) -> ubyte @A {
        return DEFAULT_WIDTH
    }

    ; The number of rows.
    asmsub height() clobbers(X,Y) -> ubyte @A {
        return DEFAULT_HEIGHT
    }

    ; The number of columns and of rows.
    asmsub size() clobbers(A) -> ubyte @X, ubyte @Y {
        return DEFAULT_WIDTH, DEFAULT_HEIGHT
    }
}
