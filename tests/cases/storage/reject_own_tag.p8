; A program can tag its own subs.
main {
    ubyte[4] row
    sub clear(^^ubyte cells @holds(width * 2), ubyte width) { cells[width] = 0 }
    sub start() {
        clear(row, 3)    ; error: room for 4
    }
}
