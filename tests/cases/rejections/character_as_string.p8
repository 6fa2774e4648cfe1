%import textio

main {
    sub start() {
        txt.print('a')    ; error: double quotes
    }
}
