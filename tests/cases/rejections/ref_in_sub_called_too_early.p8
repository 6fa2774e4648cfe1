main {
    ^^uword cursor

    sub start() {
        clear()    ; error: is not bound
        ref uword cell = cursor^^
        sub clear() { cell = 0 }
    }
}
