; The terminator needs a byte.
%import strings
main {
    ubyte[8] name
    sub start() {
        void strings.ncopy("a long name", name, 8)    ; error: at most 7
    }
}
