main {
    sub convert(T a, R b) -> R generic(T, R = T) { return b }    ; error: default
    sub start() { }
}
