; targets: cx16 c64 c128 pet32
%zeropage basicsafe
%import textio
%import fmt
%import diskio
%import strings

main {
    sub put(T value) generic(T) {
        fmt.show(value)
        txt.spc()
    }

    sub start() {
        ubyte[40] buffer
        put(diskio.f_open("missing"))
        put(diskio.load("missing", $7000))
        put(diskio.status_code())
        txt.nl()

        put(diskio.f_open_w("poem"))
        put(diskio.f_write("one\nsecond line\nend", 19))
        diskio.f_close_w()
        put(diskio.exists("poem"))
        put(diskio.f_open("poem"))
        repeat 4 {
            ubyte length, state = diskio.f_readline(buffer)
            txt.print(buffer)
            txt.chrout('/')
            put(length)
            put(state != 0)
        }
        txt.nl()

        void diskio.f_open("poem")
        put(diskio.f_read(buffer, 5))
        put(diskio.f_read_all(buffer))
        put(diskio.f_read(buffer, 5))
        diskio.f_close()
        txt.nl()

        for index in 0 to 255
            @($7000 + index) = index
        put(diskio.save("table", $7000, 256))
        put(diskio.get_loadaddress("table"))
        put(diskio.load("table", 0))
        put(diskio.load("table", $7200))
        put(sys.memcmp($7000, $7200, 256))
        put(diskio.load_raw("table", $7400))
        put(peekw($7400))
        put(sys.memcmp($7000, $7402, 256))
        txt.nl()

        diskio.rename("poem", "verse")
        put(diskio.lf_start_list("v*"))
        while diskio.lf_next_entry() {
            put(diskio.list_filename)
            put(diskio.list_filetype)
            put(diskio.list_blocks)
        }
        diskio.lf_end_list()
        put(diskio.list_filenames("?????", buffer, len(buffer)))
        put(diskio.list_filenames("?????", buffer, 24))
        put(diskio.list_filenames("?????", buffer, 20))
        diskio.delete("verse")
        diskio.delete("table")
        put(diskio.status_code())
        put(diskio.exists("verse"))
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference
