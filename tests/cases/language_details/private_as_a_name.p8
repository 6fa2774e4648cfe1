; `private` is a keyword only before a declaration.
; expected from: arithmetic
%import textio

main {
    struct Room {
        bool private
    }

    private ubyte private = 3
    private &ubyte view = &private
    private ^^Room room = [true]

    private inline sub twice(ubyte private) -> ubyte {
        return private * 2
    }

    sub start() {
        private++
        if room.private  private += twice(private)
        txt.print_ub(view)
    }
}
