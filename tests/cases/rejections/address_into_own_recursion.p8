main {
    sub start() {
        walk(0, 3)
    }

    sub walk(pointer above, ubyte depth) reentrant {
        ubyte mine = depth
        if depth != 0
            walk(&mine, depth - 1)      ; error: mine
    }
}
