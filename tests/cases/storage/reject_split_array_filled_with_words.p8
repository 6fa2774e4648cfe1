; targets: virtual c64
; The low half would get both bytes. Only 16-bit machines split arrays.
main {
    uword[4] values
    sub start() {
        sys.memsetw(values, 4, $1234)    ; error: split
    }
}
