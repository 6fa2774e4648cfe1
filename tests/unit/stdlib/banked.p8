%import textio
%zeropage basicsafe

main {
    ubyte[150] @shared table

    sub start() {
        txt.print_ub(cx16.getrambank())
        if &table >= $a000
            txt.print(" variables")
        if memory("room", 100, 0) >= $a000
            txt.print(" slabs")
    }
}
