; A capacity counts values, not bytes.
%import collections
main {
    uword[4] @nosplit items
    ^^ring.Ring<uword> queue = []
    sub start() {
        ring.init(queue, &items, sizeof(items))    ; error: storage
    }
}
