; Each array is held to the capacity.
%import collections
main {
    ubyte[8] objects
    uword[4] @nosplit links
    ^^pool.Pool<ubyte> things = []
    sub start() {
        pool.init(things, objects, links, 8)    ; error: links
    }
}
