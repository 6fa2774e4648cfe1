main {
    sub bump(ref ubyte n) { n++ }

    sub start() {
        void call(&bump)    ; error: ref parameters, which has no address
    }
}
