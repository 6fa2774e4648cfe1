main {
    ubyte a, b

    sub start() {
        ref ubyte one = a
        ref ubyte one = b    ; error: cannot be bound again
    }
}
