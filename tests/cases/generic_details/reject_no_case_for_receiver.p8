; The receiver's type stands, so that adding a case cannot change a result. The message has the way out.
main {
    overload twice(T value) -> T generic(T)
    case twice(ubyte value) -> ubyte { return value * 2 }
    sub start() {
        uword result = twice(200)    ; error: twice<ubyte>
    }
}
