main {
    enum Kind::Of { BAT }      ; error: cannot be part of this name

    sub start() { }
}
