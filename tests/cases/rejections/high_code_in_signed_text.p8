main {
    struct Tile {
        byte[2] codes
    }

    sub start() {
        ^^Tile @shared wall = ["\x80"]      ; error: above 127
    }
}
