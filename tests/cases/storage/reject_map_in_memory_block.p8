; A memory block has a size, also behind a pointer that never changes.
%import collections
main {
    ubyte[8] keys
    bool[8] used
    ^^long values = memory("values", 16, 2)
    ^^hashmap.Map<ubyte, long> map = []
    sub start() {
        hashmap.init(map, keys, values, used, 8)    ; error: storage
    }
}
