main {
    const ubyte[] limits = [1, 2]

    sub start() {
        for ref limit in limits    ; error: is const
            cx16.r0L += limit
    }
}
