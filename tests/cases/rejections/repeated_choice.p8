main {
    sub start() {
        when cx16.r0L {
            1, 2 -> cx16.r1L++
            2 -> cx16.r1L--     ; error: 2
        }
    }
}
