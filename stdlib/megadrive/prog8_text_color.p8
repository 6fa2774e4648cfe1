; The color of text on the Mega Drive.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    ; Chooses palette 0 to 3 for text printed from now on. At start-up they give white, red, green and blue.
    sub color(ubyte txtcol) {
        palette = mkword(txtcol << 5 & $60, 0)
    }
}
