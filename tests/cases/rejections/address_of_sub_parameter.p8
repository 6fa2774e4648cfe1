; A sub parameter is no value.
main {
    pointer handler
    sub keep(sub() action) { handler = &action }    ; error: can only be called or passed on
    sub start() { keep(start) }
}
