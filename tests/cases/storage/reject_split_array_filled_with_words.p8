; The low half would get both bytes.
main {
    uword[4] values
    sub start() {
        sys.memsetw(values, 4, $1234)    ; error: split
    }
}
