; The sort is reached through a sub of the program.
%import sorting
main {
    uword[] values = [1000, 2]
    sub order(pointer words, ubyte count) { sorting.gnomesort_uw(words, count) }
    sub start() {
        order(values, 2)    ; error: split
    }
}
