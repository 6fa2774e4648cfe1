main {
    sub start() {
        break       ; error: loop
    }
}
