; targets: cx16 c64 c128 pet32
%zeropage basicsafe
%import textio
%import diskio

main {
    sub start() {
        diskio.drivenumber = 9
        txt.print_ub(diskio.status_code())
        txt.spc()
        txt.print(diskio.status())
        txt.spc()
        txt.print_bool(diskio.exists("any") or diskio.exists("") or diskio.f_open("any") or diskio.directory())
        diskio.delete("any")
        diskio.send_command("i")
        txt.spc()

        diskio.drivenumber = 8
        txt.print_ub(diskio.status_code())
        txt.nl()
    }
}

; expected from: working through the program, with the library's reference
