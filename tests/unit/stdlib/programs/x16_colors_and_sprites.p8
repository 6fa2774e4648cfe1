; targets: cx16
; What `palette` and `sprites` leave in VERA, where their names do not tell.
%zeropage basicsafe
%import textio
%import palette
%import sprites

main {
    ubyte[] orange = [$ff, $88, $22]

    sub start() {
        palette.set_c64pepto()
        show($fa00, 32)
        palette.set_c64ntsc()
        show($fa00, 32)
        palette.set_grayscale(130)
        txt.print_ubhex(cx16.VERA_ADDR_H, false)
        txt.spc()
        txt.print_uwhex(palette.color8to4(orange), false)
        txt.nl()
        show($fa00 + 260, 8)

        cx16.vaddr(1, $fc00, 0, 1)
        repeat 1024
            cx16.VERA_DATA0 = $11
        sprites.init(126, 1, $2000, sprites.SIZE_16, sprites.SIZE_32, sprites.COLORS_256, 3)
        sprites.reset(125, 1)
        sprites.reset(127, 2)
        show($fc00 + 125 * 8, 24)

        ; With no mouse pointer, there is no image to replace.
        sprites.reset(0, 1)
        cx16.vpoke(0, 3, 7)
        sprites.set_mousepointer_hand()
        sprites.set_mousepointer_image(orange, false)
        txt.print_ub(cx16.vpeek(0, 3))
        txt.nl()
    }

    sub show(uword address, ubyte count) {
        for cx16.r9 in address to address + count - 1
            txt.print_ubhex(cx16.vpeek(1, cx16.r9), false)
        txt.nl()
    }
}

; expected from: Prog8, in x16emu R49
