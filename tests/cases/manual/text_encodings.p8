; targets: virtual virtual32 c64 qemu68k
; Each encoding's code for a few characters, and %encoding as the default of a file.
%import textio
%zeropage basicsafe

main {
    sub start() {
        codes(petscii:"aA@£")
        codes(sc:"aA1")
        codes(iso:"aé€")
        codes(iso5:"aЖя")
        codes(iso16:"ał")
        codes(cp437:"aé░")
        codes(atascii:"aA\n")
        codes(kata:"Aｱﾝ")
        codes(iso:"\x01\u0041\\\"")
    }

    sub codes(str text) {
        while text^^ != 0 {
            show(text^^)
            text++
        }
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: the code tables of the character sets
