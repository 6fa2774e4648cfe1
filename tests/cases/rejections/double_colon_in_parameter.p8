main {
    sub hit(ubyte Kind::which) { }      ; error: cannot be part of this name

    sub start() { }
}
