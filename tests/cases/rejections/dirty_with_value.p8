main {
    sub start() {
        ubyte @dirty value = 1      ; error: dirty
        cx16.r0L = value
    }
}
