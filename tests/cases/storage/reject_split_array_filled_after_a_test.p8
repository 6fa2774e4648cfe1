; targets: virtual c64
; Only 16-bit machines split arrays.
main {
    uword[2] speeds
    sub reset(pointer words, bool wanted) {
        if wanted  sys.memsetw(words, 2, 258)
    }
    sub start() {
        reset(&speeds, true)    ; error: split
    }
}
