; targets: virtual c64
; The sort is reached through a sub of the program. Only 16-bit machines split arrays.
%import sorting
main {
    uword[] values = [1000, 2]
    sub order(pointer words, ubyte count) { sorting.gnomesort_uw(words, count) }
    sub start() {
        order(values, 2)    ; error: split
    }
}
