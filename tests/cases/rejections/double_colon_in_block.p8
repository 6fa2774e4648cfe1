game::world {       ; error: cannot be part of this name
}

main {
    sub start() { }
}
