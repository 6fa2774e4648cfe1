main {
    sub start() {
        cx16.r0 = memory("area", 10, 0)
        cx16.r1 = memory("area", 20, 0)     ; error: area
    }
}
