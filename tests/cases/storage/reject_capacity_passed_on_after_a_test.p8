; The test does not turn a large size away, so the library would believe it.
%import collections
main {
    ubyte[8] items
    ^^ring.Ring<ubyte> queue = []
    sub setup(^^ubyte where, uword size) {
        if size == 0  return
        ring.init(queue, where, size)
    }
    sub start() {
        setup(items, 9)    ; error: storage
    }
}
