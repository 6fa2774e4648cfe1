main {
    ubyte[4] cells

    sub start() {
        for ref cell in cells  cell++
        cell = 0    ; error: unknown name
    }
}
