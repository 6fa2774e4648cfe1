main {
    ubyte[257] values       ; error: 256

    sub start() {
        values[0] = 1
    }
}
