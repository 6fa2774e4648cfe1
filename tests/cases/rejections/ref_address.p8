main {
    struct Vec { word x, y }
    Vec at

    sub place(ref Vec v) -> pointer {
        return &v.y    ; error: is a ref, which has no address
    }

    sub start() { void place(at) }
}
