main {
    sub start() {
        for ref letter in "abc"    ; error: needs a variable
            letter++
    }
}
