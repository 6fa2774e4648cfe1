main {
    struct step {       ; error: keyword
        ubyte height
    }

    sub start() { }
}
