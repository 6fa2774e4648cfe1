; targets: virtual c64
; An address is still followed if it comes from a table before it is taken apart, or if a loop counts up to it.
%import textio
%zeropage basicsafe
main {
    ubyte[] listed = [1, 2, 3]
    ubyte[] other = [1, 2, 3]
    ubyte[] counted = [1, 2, 3]
    uword[] all = [&other, &listed, &other]
    ubyte @shared which = 1

    sub start() {
        uword from = all[which]
        uword into
        repeat 16 {
            rol(from)
            rol(into)
        }
        into[1] = 9
        txt.print_ub(listed[1])

        uword place = $0200
        uword distance = &counted - $0200
        while distance != 0 {
            distance--
            place++
        }
        place[1] = 8
        txt.print_ub(counted[1])
        txt.nl()
    }
}

; expected from: working through the program
