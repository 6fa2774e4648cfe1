main {
    sub start() {
        cx16.r1 = -cx16.r0      ; error: unsigned
    }
}
