main {
    pointer[4] places
    sub walk(ubyte n) reentrant {
        ubyte own = n
        places[n] = &own
        if n != 0
            walk(n - 1)         ; error: own
        @(places[3])++
    }
    sub start() { walk(3) }
}
