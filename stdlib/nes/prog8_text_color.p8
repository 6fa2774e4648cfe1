; The color of text on the NES.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    ; Gives all text one of the console's 64 colors.
    sub color(ubyte txtcol) {
        ppu.set_color(1, txtcol)
    }
}
