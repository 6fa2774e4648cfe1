; targets: pet32
%zeropage basicsafe
%import textio
%import diskio

main {
    &ubyte last_key_row = $9b

    sub start() {
        plot_after('"')
        plot_after(148)         ; INST

        txt.print_bool(cbm.STOP2())
        last_key_row = $ef
        txt.spc()
        txt.print_bool(cbm.STOP2())
        txt.spc()
        txt.print_bool(diskio.directory())
        txt.spc()
        txt.print_bool(cbm.CHKIN(5))
        txt.nl()
    }

    sub plot_after(ubyte character) {
        txt.chrout(character)
        txt.plot(10, 5)
        ubyte column, row = txt.get_cursor()
        txt.print_ub(column)
        txt.spc()
        txt.print_ub(row)
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference
