; The bytes lie in another order.
main {
    uword[4] source
    uword[4] @nosplit target
    sub start() {
        sys.memcopy(source, target, sizeof(source))    ; error: split
    }
}
