main {
    sub next() -> ubyte {
        return cx16.r0L
    }

    sub start() {
        void = next()       ; error: 'void f()' drops
    }
}
