; A count beyond the array.
%import sorting
main {
    ubyte[] values = [3, 2, 1]
    sub start() {
        sorting.shellsort_ub(values, 4)    ; error: room for 3
    }
}
