; targets: cx16
; The widths that `bmx` takes, and its messages.
%zeropage basicsafe
%import textio
%import bmx

main {
    sub start() {
        cx16.vaddr(0, 0, 0, 1)
        for cx16.r9L in 1 to 80
            cx16.VERA_DATA0 = cx16.r9L
        bmx.set_bpp(1)
        bmx.height = 2
        bmx.palette_entries = 2
        bmx.width = 320
        report(bmx.save(8, "whole", 0, 0, 0))
        bmx.width = 16
        report(bmx.save(8, "part", 0, 0, 0))
        report(bmx.save(8, "part", 0, 0, 8))
        report(bmx.save(8, "part", 0, 0, 320))
        bmx.width = 648
        report(bmx.save(8, "wide", 0, 0, 648))
        bmx.compression = 1
        report(bmx.save(8, "packed", 0, 0, 648))

        report(bmx.open(8, "packed"))
        report(bmx.open(8, "wide"))
        report(bmx.open(8, "part"))
        report(bmx.continue_load(0, 100))
        report(bmx.open(8, "whole"))
        report(bmx.continue_load(0, $ffe0))
        txt.print_ub(cx16.vpeek(1, $2f))
        txt.nl()
    }

    sub report(bool succeeded) {
        if succeeded
            txt.print("ok")
        else
            txt.print(bmx.error_message)
        txt.nl()
    }
}

; expected from: Prog8, in x16emu R49
