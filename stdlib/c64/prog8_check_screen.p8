; Makes the message of a failed check readable, whatever the program has done to the picture.
%option no_symbol_prefixing, ignore_unused
%import textio

prog8_check {
    %option merge

    private sub reclaim_screen() {
        sys.set_irqd()
        if c64.getbanks() != WITH_BASIC
            c64.banks(KERNAL_AND_CHIPS)
        sys.restore_irq()
        cbm.CLRCHN()                ; or the message might go to a file
        if cbm.HIBASE != msb(cbm.Screen) {
            cbm.HIBASE = msb(cbm.Screen)
            txt.clear_screen()
        }

        c64.VMCSB = if c64.VMCSB & $0e == 6 then $16 else $14       ; the ROM's characters, in the case that they had
        c64.SCROLY = $1b            ; text, with the display on
        c64.SCROLX = $c8
        c64.CIA2PRA |= 3            ; the VIC sees the first 16 KB
        c64.SPENA = 0
        cbm.COLOR = if c64.BGCOL0 & 15 == WHITE then BLACK else WHITE
    }

    private const ubyte KERNAL_AND_CHIPS = 6
    private const ubyte WITH_BASIC = 7
    private const ubyte BLACK = 0
    private const ubyte WHITE = 1
}
