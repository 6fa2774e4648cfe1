; Reaching video memory through VERA's two ports. Every routine leaves port 0 selected.
%option no_symbol_prefixing, ignore_unused

cx16 {
    %option merge

    ; Reads a byte of video memory, through port 0.
    asmsub vpeek(ubyte bank @A, uword address @XY) -> ubyte @A {
        prog8_vera.aim(bank, address)
        return VERA_DATA0
    }

    ; Writes a byte of video memory, through port 0.
    asmsub vpoke(ubyte bank @A, uword address @R0, ubyte value @Y) clobbers(A) {
        prog8_vera.aim(bank, address)
        VERA_DATA0 = value
    }

    ; Sets bits of a byte of video memory.
    asmsub vpoke_or(ubyte bank @A, uword address @R0, ubyte value @Y) clobbers(A) {
        prog8_vera.aim(bank, address)
        VERA_DATA0 |= value
    }

    ; Keeps only some bits of a byte of video memory.
    asmsub vpoke_and(ubyte bank @A, uword address @R0, ubyte value @Y) clobbers(A) {
        prog8_vera.aim(bank, address)
        VERA_DATA0 &= value
    }

    ; Inverts bits of a byte of video memory.
    asmsub vpoke_xor(ubyte bank @A, uword address @R0, ubyte value @Y) clobbers(A) {
        prog8_vera.aim(bank, address)
        VERA_DATA0 ^= value
    }

    ; Keeps the bits of `mask` in a byte of video memory, and sets those of `value`.
    asmsub vpoke_mask(ubyte bank @A, uword address @R0, ubyte mask @X, ubyte value @Y) clobbers(A) {
        prog8_vera.aim(bank, address)
        VERA_DATA0 = VERA_DATA0 & mask | value
    }

    ; Points a port at an address, from which it steps by 1, 0 or -1.
    asmsub vaddr(ubyte bank @A, uword address @R0, ubyte addrsel @R1, byte autoIncrOrDecrByOne @Y) clobbers(A) {
        if autoIncrOrDecrByOne < 0
            bank |= prog8_vera.STEP_1 | prog8_vera.BACKWARDS
        else if autoIncrOrDecrByOne != 0
            bank |= prog8_vera.STEP_1
        prog8_vera.aim_port(addrsel & 1, bank, address)
    }

    ; Points a port at an address, from which it steps up by 0, a power of two to 512, or 40, 80, 160, 320 or 640.
    asmsub vaddr_autoincr(ubyte bank @A, uword address @R0, ubyte addrsel @R1, uword autoIncrAmount @R2) clobbers(A,Y) {
        prog8_vera.aim_port(addrsel & 1, bank | prog8_vera.step_bits(autoIncrAmount), address)
    }

    ; Like vaddr_autoincr, stepping down.
    asmsub vaddr_autodecr(ubyte bank @A, uword address @R0, ubyte addrsel @R1, uword autoDecrAmount @R2) clobbers(A,Y) {
        vaddr_autoincr(bank | prog8_vera.BACKWARDS, address, addrsel, autoDecrAmount)
    }

    ; Copies a port's address and step to the other port.
    asmsub vaddr_clone(ubyte port @A) clobbers(A,X,Y) {
        VERA_CTRL = port
        prog8_vera.aim_port(port ^ 1, VERA_ADDR_H, VERA_ADDR)
    }

    private ubyte @scratch saved_control, saved_effects, saved_bank0, saved_bank1
    private uword @scratch saved_address0, saved_address1

    ; Saves both ports and turns off VERA FX, for an interrupt handler that uses VERA. There is room for one copy.
    asmsub save_vera_context() clobbers(A) {
        saved_control = VERA_CTRL
        VERA_CTRL = prog8_vera.SELECT_FX | 1
        saved_effects = VERA_FX_CTRL
        VERA_FX_CTRL = 0
        saved_address1 = VERA_ADDR
        saved_bank1 = VERA_ADDR_H
        VERA_CTRL = 0
        saved_address0 = VERA_ADDR
        saved_bank0 = VERA_ADDR_H
    }

    ; Restores what save_vera_context saved.
    asmsub restore_vera_context() clobbers(A) {
        VERA_CTRL = 0
        VERA_ADDR = saved_address0
        VERA_ADDR_H = saved_bank0
        VERA_CTRL = prog8_vera.SELECT_FX | 1
        VERA_ADDR = saved_address1
        VERA_ADDR_H = saved_bank1
        VERA_FX_CTRL = saved_effects
        VERA_CTRL = saved_control
    }
}

prog8_vera {
    ; Bits of VERA_ADDR_H, besides the bank in bit 0
    const ubyte BACKWARDS = $08
    const ubyte STEP_1 = $10
    const ubyte STEP_2 = $20
    const ubyte STEP_4 = $30
    const ubyte STEP_8 = $40

    ; Values of VERA_CTRL
    const ubyte SELECT_FX = 2 << 1
    const ubyte SELECT_CACHE = 6 << 1
    const ubyte SELECT_VERSION = 63 << 1

    ; Points port 0 at an address.
    inline sub aim(ubyte bank_and_step, uword address) {
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR_H = bank_and_step
        cx16.VERA_ADDR = address
    }

    ; Points either port at an address.
    sub aim_port(ubyte port, ubyte bank_and_step, uword address) {
        cx16.VERA_CTRL = port
        cx16.VERA_ADDR_H = bank_and_step
        cx16.VERA_ADDR = address
        cx16.VERA_CTRL = 0
    }

    ; The bits of VERA_ADDR_H for a step; those for 0 if VERA has no such step.
    sub step_bits(uword amount) -> ubyte {
        uword[16] steps = [0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 40, 80, 160, 320, 640]
        ubyte index = 15
        while index != 0 and steps[index] != amount
            index--
        return index << 4
    }

    ; Moves the selected port's address to the next byte.
    inline sub next() {
        cx16.VERA_ADDR_L++
        if_z {
            cx16.VERA_ADDR_M++
            if_z  cx16.VERA_ADDR_H ^= 1
        }
    }

    ; Moves the selected port's address to the byte before.
    inline sub previous() {
        if cx16.VERA_ADDR_L == 0 {
            if cx16.VERA_ADDR_M == 0
                cx16.VERA_ADDR_H ^= 1
            cx16.VERA_ADDR_M--
        }
        cx16.VERA_ADDR_L--
    }

    ; Moves the selected port's address up by less than $ff00, across the banks.
    inline sub forward(uword amount) {
        uword address = cx16.VERA_ADDR
        uword moved = address + amount
        cx16.VERA_ADDR = moved
        if msb(moved) < msb(address)
            cx16.VERA_ADDR_H ^= 1
    }

    ; Writes one value to port 0 many times.
    sub fill(ubyte value, uword count) {
        repeat count >> 3 {
            unroll 8  cx16.VERA_DATA0 = value
        }
        repeat lsb(count) & 7
            cx16.VERA_DATA0 = value
    }

    ; Writes bytes from memory to port 0.
    sub send(uword source, uword count) {
        repeat count {
            cx16.VERA_DATA0 = @(source)
            source++
        }
    }

    ; Shows a bitmap at address 0, with 2 ^ depth bits to a pixel, behind an empty text screen of white on nothing.
    sub show_bitmap(ubyte depth, bool hires) {
        cx16.set_screen_mode(if hires then 0 else 3)
        clear_text($05)
        cx16.VERA_DC_VIDEO |= %00010000
        cx16.VERA_L0_CONFIG = 4 | depth
        cx16.VERA_L0_TILEBASE = hires as ubyte
        cx16.VERA_L0_HSCROLL_H = 0
    }

    ; Clears the text screen to color 0, and selects a color for text by its PETSCII code.
    sub clear_text(ubyte color_code) {
        cbm.CHROUT($90)
        cbm.CHROUT(1)
        cbm.CHROUT(color_code)
        cbm.CHROUT(147)
    }

    ; Returns to the KERNAL's text screen, on the video output that is in use.
    sub show_text() {
        cx16.VERA_CTRL = 0
        ubyte output = cx16.VERA_DC_VIDEO & 15
        cbm.CINT()
        cx16.VERA_DC_VIDEO = cx16.VERA_DC_VIDEO & $f0 | output
    }

    ; A row of pixels of a character in the KERNAL's character set. Uses port 1.
    sub glyph_row(ubyte character, ubyte row) -> ubyte {
        aim_port(1, 1, $f000 + (character as uword) * 8 + row)
        return cx16.VERA_DATA1
    }
}
