; Makes the message of a failed check readable, whatever the program has done to the picture.
%option no_symbol_prefixing, ignore_unused
%import textio

prog8_check {
    %option merge

    private sub reclaim_screen() {
        sys.restore_irq()
        apu.STATUS = 0
        ppu.take_back()
        ppu.set_color(0, $0f)       ; black
        ppu.set_color(1, $30)       ; white
        txt.take_back()
        ppu.mask = ppu.SHOW_BACKGROUND
        ppu.display_on()
    }
}

ppu {
    %option merge

    ; Turns the display off. The check may have failed in a handler, or in a program that drives the PPU by itself.
    sub take_back() {
        queue_length = 0
        queue_locked = false
        control = FRAME_INTERRUPT | SPRITES_FROM_SECOND_TABLE
        CTRL = control
        showing = true
        display_off()
    }
}

txt {
    %option merge

    ; What has been printed stays.
    sub take_back() {
        ppu.fill(ppu.BACKGROUND_TILES, 0, 16)       ; tile 0 is the blank one
        load_font()
        ppu.fill(ppu.ATTRIBUTES, 0, 64)
        ppu.fill(ppu.ATTRIBUTES + $0800, 0, 64)

        ubyte line = if cursor_column == 0 then cursor_row else cursor_row + 1
        while line <= DEFAULT_HEIGHT {
            ppu.fill(address_of(0, line), 0, DEFAULT_WIDTH)
            line++
        }
        ppu.scroll(0, scrolled_rows * $0008)
    }
}
