main {
    sub start() {
        cx16.r0L = sizeof(cx16.r1 + 1)      ; error: 'sizeof' takes
    }
}
