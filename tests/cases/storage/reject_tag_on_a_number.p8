main {
    sub clear(ubyte cells @holds(width), ubyte width) { }    ; error: address
    sub start() { clear(1, 2) }
}
