main {
    ubyte[32769] values     ; error: 32768

    sub start() {
        values[0] = 1
    }
}
