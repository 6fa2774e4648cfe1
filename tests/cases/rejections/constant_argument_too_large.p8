; An inferred constant must fit the type of its entry.
main {
    ubyte[256] page
    sub length(T[N] values) -> ubyte generic(T, ubyte N) { return N }
    sub start() { page[0] = length(page) }    ; error: 256 does not fit
}
