; Text on the screen and from the keyboard. The routines that take positions are for the 40-column screen.
%option no_symbol_prefixing, ignore_unused
%import prog8_color_screen

txt {
    ; Selects the character set with small letters.
    sub lowercase() {
        chrout($0e)
        if not c128.is80()
            c64.VMCSB |= 2      ; the editor leaves this to its interrupt, which a raster handler displaces
    }

    ; Selects the character set with capitals and graphics.
    sub uppercase() {
        chrout($8e)
        if not c128.is80()
            c64.VMCSB &= ~2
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
