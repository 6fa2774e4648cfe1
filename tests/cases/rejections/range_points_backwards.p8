main {
    sub start() {
        for i in 5 to 1 {   ; error: range
            cx16.r0L = i
        }
    }
}
