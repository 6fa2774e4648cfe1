; As a long it is negative, and so would its half be.
main {
    sub start() {
        long @shared half = 4000000000 / 2      ; error: write $ee6b2800
    }
}
