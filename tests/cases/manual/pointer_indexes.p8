; targets: virtual virtual32 c64 qemu68k
; An untyped pointer takes a word index, and a signed one reaches backwards.
%import textio
%zeropage basicsafe

main {
    sub start() {
        pointer area = memory("area", 1200, 0)
        uword @shared far = 999
        word @shared back = -600
        area[far] = 17
        area[far - 600] = 18
        pointer middle = area + far
        show(@(middle))
        show(middle[back])
        ^^uword words = area
        words[far / 2] = $0707
        show(area[998])
        words += 500
        words--
        show(words^^)
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
