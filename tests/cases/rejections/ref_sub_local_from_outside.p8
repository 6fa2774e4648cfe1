main {
    sub bump(ref ubyte n) {
        ubyte by = 2
        n += by
    }

    sub start() {
        main.bump.by = 3    ; error: cannot be named from outside
    }
}
