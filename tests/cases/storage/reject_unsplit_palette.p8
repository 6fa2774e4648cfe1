; flags: --target cx16
; This routine takes a split array.
%import palette
main {
    uword[4] @nosplit colors
    sub start() {
        palette.set_rgb(colors, 4, 0)    ; error: split
    }
}
