; targets: nes
; A cell's palette changes only its own two bits, whatever wrote the others, with the display on or off.
%import textio

main {
    sub show(uword address) {
        ppu.ADDR = msb(address)
        ppu.ADDR = lsb(address)
        cx16.r0L = ppu.DATA         ; the PPU answers one read late
        txt.print_ubhex(ppu.DATA, false)
    }

    sub start() {
        ppu.put($27ff, $ff)
        ppu.set_cell_palette(62, 29, 1)
        ppu.put($23c9, $55)
        ppu.set_cell_palette(4, 36, 2)          ; the table below is a mirror
        ppu.display_off()
        ppu.set_cell_palette(64 + 6, 60 + 4, 3)
        show($27ff)
        show($23c9)
        txt.spc()
        txt.print_uwhex(ppu.cell_address(65, 91), false)
    }
}

; expected from: working through the program, with the layout of the PPU's attribute tables
