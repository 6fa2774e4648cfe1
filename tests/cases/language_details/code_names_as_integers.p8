; Without `&`, a sub's or a label's name is its address also for a long parameter, and for `lsb` and `msb`.
; expected from: the same calls with `&`
%import textio

main {
    sub same(long one, long other) {
        txt.print_bool(one == other)
        txt.nl()
    }

    sub entry() {
opening:
        str name = "door"
    }

    sub start() {
        same(start, &start)
        same(main.entry.opening, &main.entry.opening)
        same(lsb(start), lsb(&start))
        same(msb(entry), msb(&entry))
    }
}
