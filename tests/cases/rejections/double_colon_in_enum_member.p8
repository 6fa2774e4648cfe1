main {
    enum Kind { BAT::WING }      ; error: cannot be part of this name

    sub start() { }
}
