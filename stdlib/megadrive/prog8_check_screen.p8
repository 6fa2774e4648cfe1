; Makes the message of a failed check readable, whatever the program has done to the picture.
%option no_symbol_prefixing, ignore_unused
%import textio

prog8_check {
    %option merge

    private sub reclaim_screen() {
        sys.set_irqd()
        cx16.r0 = vdp.CONTROL       ; abandons a command that was cut in two
        sys.restore_irq()
        vdp.reset()

        sega.sprite_table = 0
        vdp.fill(vdp.SPRITE_TABLE, 0, 4)        ; one sprite, off the screen
        vdp.clear(vdp.PLANE_B, 0)
        vdp.set_color(0, $000)
        vdp.set_color(1, $eee)
        txt.take_back()
        vdp.display_on()
    }
}

txt {
    %option merge

    ; What has been printed stays.
    sub take_back() {
        vdp.fill(0, 0, 16)          ; tile 0 is the blank one
        load_font()
        color(0)

        ubyte line = if cursor_column == 0 then cursor_row else cursor_row + 1
        while line < DEFAULT_HEIGHT {
            vdp.fill(vdp.cell_address(vdp.PLANE_A, 0, scrolled_rows + line), 0, DEFAULT_WIDTH)
            line++
        }
        vdp.scroll(vdp.PLANE_A, 0, scrolled_rows * $0008)
    }
}
