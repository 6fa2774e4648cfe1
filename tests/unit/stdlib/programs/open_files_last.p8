; targets: cx16 c64 c128 pet32
; Asking for the status, giving commands and loading leave the open files alone. Saving finishes the one being written,
; except on the X16.
%zeropage basicsafe
%import textio
%import diskio

main {
    sub start() {
        str text = "......"
        void diskio.f_open_w("poem")
        repeat 12
            void diskio.status_code()
        void diskio.f_write("abc", 3)
        diskio.delete("other")
        void diskio.f_write("def", 3)
        txt.print_bool(diskio.save("table", $7000, 10))
        txt.spc()
        txt.print_bool(diskio.f_write("more", 4) == (sys.target == 16))
        diskio.f_close_w()
        txt.spc()

        void diskio.f_open("poem")
        void diskio.f_read(text, 2)
        void diskio.status()
        txt.print_uw(diskio.load("table", $7100) - $7100)
        txt.spc()
        txt.print_uw(diskio.load_raw("table", $7100) - $7100)
        txt.spc()
        txt.print_uw(diskio.load_raw("missing", $7100))
        txt.spc()
        void diskio.f_read(&text + 2, 4)
        diskio.f_close()
        txt.print(text)
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference
