main {
    sub total(uword[] scores) { }       ; error: write ^^uword

    sub start() { }
}
