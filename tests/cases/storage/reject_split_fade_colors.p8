; flags: --target cx16
; This routine takes whole words.
%import palette
main {
    uword[4] colors
    sub start() {
        void palette.fade_step_colors(0, 3, colors)    ; error: split
    }
}
