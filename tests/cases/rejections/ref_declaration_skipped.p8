main {
    ^^uword cursor

    sub start() {
        if cursor == 0  goto later    ; error: is not bound
        ref uword cell = cursor^^
        cell = 1
later:
        cell++
    }
}
