; targets: cx16
%zeropage basicsafe
%import textio
%import fmt
%import diskio
%import bmx
%import palette

main {
    sub put(T value) generic(T) {
        fmt.show(value)
        txt.spc()
    }

    sub dump(ubyte bank, uword address, ubyte count) {
        repeat count {
            txt.print_ubhex(cx16.vpeek(bank, address), false)
            address++
        }
        txt.nl()
    }

    sub start() {
        ubyte[8] buffer
        void diskio.save_raw("digits", "0123456789", 10)
        void diskio.f_open_w_seek("digits")
        put(diskio.f_seek_w(3))
        void diskio.f_write("ab", 2)
        diskio.f_close_w()
        void diskio.f_open("digits")
        put(diskio.f_seek(2))
        void diskio.f_read(buffer, 4)
        txt.print(buffer)
        txt.spc()
        long position, size = diskio.f_tell()
        put(position)
        put(size)

        ; Across the end of a RAM bank.
        void diskio.f_seek(0)
        cx16.rambank(2)
        put(diskio.f_read($bffc, 100))
        put(cx16.getrambank())
        txt.chrout(@($a001))
        diskio.f_close()
        diskio.delete("digits")
        txt.nl()

        for index in 0 to 15
            cx16.vpoke(0, index, index + 1)
        palette.set_color(40, $123)
        bmx.set_bpp(8)
        bmx.width = 3
        bmx.height = 2
        bmx.palette_start = 40
        bmx.palette_entries = 1
        put(bmx.save(8, "picture", 0, 0, 8))
        palette.set_color(40, 0)
        bmx.width = 0
        put(bmx.open(8, "picture"))
        put(bmx.width)
        put(bmx.continue_load_stamp(0, 8, 4))
        put(palette.get_color(40))
        dump(0, 8, 8)
        diskio.delete("picture")
        put(bmx.open(8, "picture"))
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference
