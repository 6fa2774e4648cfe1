; Each specialization has its own variables, so a name from outside would be ambiguous.
main {
    sub tally(T value) generic(T) {
        ubyte calls
        main.tally.calls++
    }

    sub start() {
        tally(1)
        main.tally.calls = 0    ; error: from outside
    }
}
