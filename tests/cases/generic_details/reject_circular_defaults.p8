main {
    sub make() -> R generic(T = R, R = T) { return 0 }    ; error: default
    sub start() { }
}
