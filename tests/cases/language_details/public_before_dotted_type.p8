; expected from: working through the program.
%import textio
units {
    type hour = ubyte
    struct Pair {
        ubyte left
        ubyte right
    }
}
main {
    public units.hour noon = 12 as units.hour
    public ^^units.Pair pair = [3, 4]

    sub start() {
        txt.print_ub(noon as ubyte)
        txt.spc()
        txt.print_ub(pair.right)
    }
}
