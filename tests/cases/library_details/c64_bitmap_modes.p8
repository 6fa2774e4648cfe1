; targets: c64
; What `graphics` leaves in the color RAM and the color cells, and that a circle with no radius has no pixel.
%zeropage basicsafe
%import textio
%import graphics

main {
    sub start() {
        cbm.Colors[999] = 0
        graphics.enable_bitmap_mode()
        ubyte color = cbm.Colors[999] & 15
        graphics.circle(0, 0, 0)
        graphics.disc(1, 0, 0)
        graphics.horizontal_line(2, 0, 0)
        graphics.vertical_line(3, 0, 0)
        graphics.plot(7, 0)
        graphics.disable_bitmap_mode()
        txt.print_ubhex(color, true)
        txt.print_ubhex(@(graphics.BITMAP_ADDRESS), true)
        txt.print_ubhex(@(graphics.CHARS_ADDRESS + 999), true)
        txt.nl()
    }
}

; expected from: Prog8, in MAME
