main {
    ubyte total

    sub count(ref ubyte into, ubyte depth) reentrant {
        ubyte below
        if depth != 0  count(below, depth - 1)    ; error: recursion
        into = below + 1
    }

    sub start() { count(total, 2) }
}
