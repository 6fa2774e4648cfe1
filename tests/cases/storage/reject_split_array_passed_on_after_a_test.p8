; targets: virtual c64
; Only 16-bit machines split arrays.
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
