%import strings
main {
    str name = "abc"
    sub start() {
        void strings.copy("abc", name)
        void strings.copy("abcd", name)    ; error: room for 4
    }
}
