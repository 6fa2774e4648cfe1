; targets: virtual c64 cx16 qemu68k
; expected from: Prog8's build, run on the X16's ROM
%import textio
%import floats
%zeropage basicsafe

main {
    str[] texts = [" 1 2 3", "+ 7 . 2 5", "- 1 e + 2", "2 5 0 e - 1", "1.5.5", "8x1", " ", "1e"]

    sub start() {
        ubyte index
        for index in 0 to len(texts) - 1 {
            txt.print_w(floats.round(floats.parse(texts[index]) * 4.0) as word)
            txt.nl()
        }
    }
}
