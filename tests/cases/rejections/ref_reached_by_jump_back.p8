main {
    ^^uword cursor

    sub start() {
        if cursor == 0  goto later    ; error: is not bound
        ref uword cell = cursor^^
again:
        cell++
later:
        if cx16.r0 == 0  goto again
    }
}
