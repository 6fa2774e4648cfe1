main {
    ubyte[4] cells

    sub first(str text) -> ubyte { return text[0] }

    sub start() {
        void first(slice(cells, 1, 2))    ; error: a slice can only be
    }
}
