; A constant that the call names still holds for the array.
main {
    ubyte[3] digits
    sub clear(T[N] values) generic(T, ubyte N) { values[N - 1] = 0 }
    sub start() { clear<ubyte, 4>(digits) }    ; error: length 4, not 3
}
