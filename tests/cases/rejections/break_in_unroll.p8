main {
    sub start() {
        unroll 3 {
            break   ; error: loop
        }
    }
}
