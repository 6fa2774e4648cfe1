%import sorting
main {
    uword[] scores = [500, 3, 1000, 20]
    sub order(pointer values, ubyte count) {
        if count > 1  sorting.gnomesort_uw(values, count)
    }
    sub start() {
        order(&scores, 4)    ; error: split
    }
}
