; targets: virtual c64
; The words that move with the keys must be whole too. Only 16-bit machines split arrays.
%import sorting
main {
    uword[] @nosplit keys = [2, 1]
    uword[] values = [1000, 2000]
    sub start() {
        sorting.gnomesort_by_uw(keys, &values, 2)    ; error: split
    }
}
