main {
    sub start() {
        if not cx16.r0L     ; error: must be a bool
            cx16.r1++
    }
}
