; targets: c128
%zeropage basicsafe
%import textio

main {
    &ubyte open_files = $98
    &ubyte editor_graphics = $d8        ; unless it is $ff, the editor's interrupt sets the raster line to its own

    sub start() {
        cbm.SETNAM(0, 0)
        cbm.SETLFS(5, 3, 0)
        void cbm.OPEN()
        put(open_files)
        c128.CLOSE_ALL(3)
        put(open_files)

        ubyte columns, rows = cbm.SCREEN()
        put(columns)
        put(rows)
        c128.SCREEN_MODE = $80
        columns, rows = cbm.SCREEN()
        put(columns)

        editor_graphics = $20
        sys.set_rasterirq(&handler, 100)
        sys.set_rasterirq(&handler, 200)
        put(editor_graphics)
        sys.restore_irq()
        put(editor_graphics)
    }

    sub handler() -> bool {
        return true
    }

    sub put(ubyte value) {
        txt.print_ub(value)
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference
