main {
    sub start() {
        when cx16.r0L {
            else -> cx16.r1++       ; error: must be the last
            1 -> cx16.r2++
        }
    }
}
