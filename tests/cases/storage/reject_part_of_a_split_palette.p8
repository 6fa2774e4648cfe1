; flags: --target cx16
; The high bytes would be sought after two low ones.
%import palette
main {
    uword[4] colors
    sub start() {
        palette.set_rgb(colors, 2, 0)    ; error: split
    }
}
