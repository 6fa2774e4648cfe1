main {
    enum Kind { }       ; error: at least one member

    sub start() { }
}
