; expected from: Prog8's rule that `not` of a constant tests it for 0
%import textio

main {
    const ubyte DEBUG = 0
    const LEVELS = 256

    sub start() {
        if not DEBUG  txt.print("quiet ")
        txt.print_bool(not LEVELS)
    }
}
