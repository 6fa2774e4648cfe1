main {
    uword[4] cells

    sub start() {
        for ref cell in cells {
            defer cell = 0    ; error: is not bound
        }
    }
}
