main {
    sub start() {
        pointer @shared entry = &&start     ; error: whose address has no type
    }
}
