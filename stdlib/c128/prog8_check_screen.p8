; Makes the message of a failed check readable, whatever the program has done to the picture.
%option no_symbol_prefixing, ignore_unused
%import textio

prog8_check {
    %option merge

    private sub reclaim_screen() {
        sys.set_irqd()
        c128.disable_basic()        ; also shows the KERNAL and the chips
        sys.restore_irq()
        cbm.CLRCHN()                ; or the message might go to a file
        c128.slow()

        ; The editor's interrupt sets the VIC from these two.
        &ubyte editor_graphics = $d8
        editor_graphics = 0
        c128.VM1 = if c128.VM1 & $0e == 6 then $16 else $14         ; the ROM's characters, in the case that they had
        c64.SCROLY = $1b            ; text, with the display on
        c64.SCROLX = $c8
        c64.CIA2PRA |= 3            ; the VIC sees the first 16 KB
        c64.SPENA = 0
        cbm.COLOR = if c64.BGCOL0 & 15 == WHITE then BLACK else WHITE
    }

    private const ubyte BLACK = 0
    private const ubyte WHITE = 1
}
