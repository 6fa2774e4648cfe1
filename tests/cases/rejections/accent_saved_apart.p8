main {
    ubyte café

    sub start() {
        café++      ; error: saved as two
    }
}
