; targets: virtual c64 cx16 qemu68k
; expected from: Prog8's build, run on the X16's ROM
%import textio
%import floats
%zeropage basicsafe

main {
    str[] texts = [" 1 2 3", "+ 7 . 2 5", "- 1 e + 2", "2 5 0 e - 1", "1.5.5", "8x1", " ", "1e"]

    sub start() {
        uword text
        for text in texts {
            txt.print_w(floats.round(floats.parse(text) * 4.0) as word)
            txt.nl()
        }
    }
}
