; targets: virtual c64
; The bytes lie in another order. Only 16-bit machines split arrays.
main {
    uword[4] source
    uword[4] @nosplit target
    sub start() {
        sys.memcopy(source, target, sizeof(source))    ; error: split
    }
}
