main {
    sub start() {
        pointer @shared cells = memory("cells", 30, 3)      ; error: power of two
    }
}
