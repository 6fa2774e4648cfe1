; targets: cx16
; Opening asks the drive, which refuses to overwrite a file or to write into a missing folder, and finds an empty file.
%zeropage basicsafe
%import textio
%import fmt
%import diskio

main {
    sub put(T value) generic(T) {
        fmt.show(value)
        txt.spc()
    }

    sub start() {
        ubyte[4] buffer
        put(diskio.f_open_w("empty"))
        diskio.f_close_w()
        put(diskio.f_open_w("empty"))
        put(diskio.f_open_w("no/such"))
        put(diskio.exists("empty"))
        put(diskio.f_open("empty"))
        put(diskio.f_open("missing"))
        put(diskio.status_code())
        txt.nl()

        ; The last byte closes a file.
        put(diskio.f_open_w("@:empty"))
        put(diskio.f_write("ab", 2))
        diskio.f_close_w()
        void diskio.f_open("empty")
        put(diskio.f_read(buffer, 1))
        put(diskio.f_seek(1))
        put(diskio.f_read(buffer, 1))
        put(diskio.f_seek(0))
        put(diskio.f_read(buffer, 1))
        txt.nl()
    }
}

; expected from: Prog8's results for the same calls, in x16emu R49
