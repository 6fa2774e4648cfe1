main {
    struct Buffer {
        pointer bytes @holds(count)
        ubyte count
    }
    ubyte[2] small
    Buffer[] @shared @nosplit buffers = [[&small, 2], [&small, 9]]      ; error: has room for 2
    sub start() { }
}
