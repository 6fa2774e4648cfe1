; The array lies apart from the sub's code, so the label would point at other bytes.
main {
    sub start() {
        cx16.r0L = @(&map + 1)
        return
map:    ; error: not the address
        ubyte[] cells = [11, 22, 33]
    }
}
