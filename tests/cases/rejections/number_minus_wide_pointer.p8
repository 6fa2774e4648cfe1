main {
    sub start() {
        ^^long @shared cell = 4000
        pointer @shared rest = 8000 - cell      ; error: to work in bytes
    }
}
