main {
    ubyte Kind::count      ; error: cannot be part of this name

    sub start() { }
}
