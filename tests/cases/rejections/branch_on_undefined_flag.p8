main {
    bool @shared wanted
    sub start() {
        if wanted
            cmp(cx16.r0L, 3)
        if_cs cx16.r1++         ; error: carry
    }
}
