main {
    sub show(ubyte[2][8] board) { }     ; error: two dimensions

    sub start() { }
}
