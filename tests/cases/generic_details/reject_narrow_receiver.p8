; A receiver that is narrower than the default does not narrow it.
%import algo
main {
    uword[] words = [1000, 2000]
    sub start() {
        ubyte total = algo.sum(words)    ; error: uword
    }
}
