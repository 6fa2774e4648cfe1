; Text on the screen and from the keyboard. The routines that take positions are for the 40-column screen.
%option no_symbol_prefixing, ignore_unused
%import prog8_color_screen

txt {
    ; Selects the character set with small letters.
    sub lowercase() {
        if c128.is80() {
            chrout($0e)
        } else {
            c64.VMCSB |= 2
            c128.VM1 |= 2       ; the editor's interrupt copies this to the VIC
        }
    }

    ; Selects the character set with capitals and graphics.
    sub uppercase() {
        if c128.is80() {
            chrout($8e)
        } else {
            c64.VMCSB &= ~2
            c128.VM1 &= ~2
        }
    }

    ; Sounds the bell.
    sub bell() {
        chrout(7)
    }

    ; The number of columns.
    asmsub width() clobbers(X,Y) -> ubyte @A {
        return if c128.is80() then 80 else DEFAULT_WIDTH
    }

    ; The number of rows.
    asmsub height() clobbers(X,Y) -> ubyte @A {
        return DEFAULT_HEIGHT
    }

    ; The number of columns and of rows.
    asmsub size() clobbers(A) -> ubyte @X, ubyte @Y {
        return width(), DEFAULT_HEIGHT
    }
}
