main {
    enum Size {
        LARGEST = 2147483647,
        BEYOND  ; error: the value 2147483648 does not fit in long
    }

    sub start() {
        long @shared size = Size::BEYOND
    }
}
