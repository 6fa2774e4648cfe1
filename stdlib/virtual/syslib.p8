; The virtual machine: leaving the program, time and the frame buffer.
%option no_symbol_prefixing, ignore_unused
%import prog8_font
%import prog8_host
%import prog8_sys

sys {
    const ubyte target = 255

    ; Ends the program with a status.
    sub exit(ubyte returnvalue) {
        prog8_host.exit(returnvalue)
    }

    ; Ends the program with status 0.
    sub reset_system() {
        exit(0)
    }

    ; Ends the program with status 0.
    sub poweroff_system() {
        exit(0)
    }

    ; Writes a message to standard error and ends the program with a status.
    sub die(ubyte code, str message) {
        while @(message) != 0 {
            prog8_host.put_error_char(@(message))
            message++
        }
        prog8_host.put_error_char('\n')
        exit(code)
    }

    ; Waits for a number of sixtieths of a second.
    sub wait(uword jiffies) {
        prog8_host.wait_frames(jiffies)
    }

    ; Waits for the start of the next frame.
    sub waitvsync() {
        prog8_host.wait_frames(1)
    }

    ; Whether the CPU is a 65816.
    sub cpu_is_65816() -> bool {
        return false
    }

    ; Disables interrupts, of which this machine has none.
    sub set_irqd() {
    }

    ; Enables interrupts, of which this machine has none.
    sub clear_irqd() {
    }

    ; Saves the compiler's scratch bytes, of which this machine has none.
    sub save_prog8_internals() {
    }

    ; Restores the compiler's scratch bytes, of which this machine has none.
    sub restore_prog8_internals() {
    }

    ; Locks the character set; this machine has only one.
    sub disable_caseswitch() {
    }

    ; Unlocks the character set; this machine has only one.
    sub enable_caseswitch() {
    }

    ; Turns on the frame buffer of 256 greys: mode 0 is 320 by 240, mode 1 is 640 by 480.
    sub gfx_enable(ubyte mode) {
        prog8_host.gfx_enable(mode)
    }

    ; Fills the frame buffer.
    sub gfx_clear(ubyte color) {
        prog8_host.gfx_clear(color)
    }

    ; Sets a pixel.
    sub gfx_plot(uword xx, uword yy, ubyte color) {
        prog8_host.gfx_plot(xx, yy, color)
    }

    ; Draws text in capitals, 8 pixels to a character, from its top left corner.
    sub gfx_text(uword xx, uword yy, str textptr, ubyte color) {
        while @(textptr) != 0 {
            for row in 0 to 7 {
                ubyte bits = prog8_font.glyph_row(@(textptr), row, true)
                for column in 0 to 7 {
                    if bits << column >= 128
                        gfx_plot(xx + column, yy + row, color)
                }
            }
            xx += 8
            textptr++
        }
    }

    ; The color of a pixel.
    sub gfx_getpixel(uword xx, uword yy) -> ubyte {
        return prog8_host.gfx_pixel(xx, yy)
    }
}

cx16 {
    private ubyte ram_bank
    private ubyte rom_bank

    ; Notes a RAM bank for getrambank; this machine's memory is not banked.
    sub rambank(ubyte bank) {
        ram_bank = bank
    }

    ; Notes a ROM bank for getrombank; this machine's memory is not banked.
    sub rombank(ubyte bank) {
        rom_bank = bank
    }

    ; The bank last given to rambank.
    sub getrambank() -> ubyte {
        return ram_bank
    }

    ; The bank last given to rombank.
    sub getrombank() -> ubyte {
        return rom_bank
    }

    ; The number of RAM banks.
    sub numbanks() -> uword {
        return 1
    }
}
