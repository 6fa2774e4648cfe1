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
        %asm {{
            sta  VERA_CTRL
            eor  #1
            ldx  VERA_ADDR_H
            phx
            ldx  VERA_ADDR_M
            ldy  VERA_ADDR_L
            sta  VERA_CTRL
            pla
            sta  VERA_ADDR_H
            stx  VERA_ADDR_M
            sty  VERA_ADDR_L
            stz  VERA_CTRL
            rts
        }}
    }

    private ubyte @zp @scratch saved_control, saved_effects, saved_bank0, saved_bank1
    private uword @zp @scratch saved_address0, saved_address1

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
    const ubyte STEP_40 = $b0
    const ubyte STEP_80 = $c0
    const ubyte STEP_160 = $d0
    const ubyte STEP_320 = $e0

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
    inline sub aim_port(ubyte port, ubyte bank_and_step, uword address) {
        cx16.VERA_CTRL = port
        cx16.VERA_ADDR_H = bank_and_step
        cx16.VERA_ADDR = address
        cx16.VERA_CTRL = 0
    }

    ; The bits of VERA_ADDR_H for a step; those for 0 if VERA has no such step.
    sub step_bits(uword amount) -> ubyte {
        ubyte[14] small_steps = [0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 40, 80, 160]
        if msb(amount) != 0 {
            when amount {
                256 -> return $90
                512 -> return $a0
                320 -> return STEP_320
                640 -> return $f0
            }
            return 0
        }
        if lsb(amount) == 0
            return 0
        ubyte index = 13
        do {
            if small_steps[index] == lsb(amount)
                break
            index--
        } until index == 0
        return index << 4
    }

    ; Gives the selected port, which has no step, these bits of VERA_ADDR_H.
    inline asmsub start_steps(ubyte bits @A) {
        %asm {{
            tsb  cx16.VERA_ADDR_H
        }}
    }

    ; Takes the selected port's step away.
    inline asmsub stop_steps() clobbers(A) {
        %asm {{
            lda  #$f8
            trb  cx16.VERA_ADDR_H
        }}
    }

    ; Lets port 0 take a step.
    inline asmsub skip() {
        %asm {{
            bit  cx16.VERA_DATA0
        }}
    }

    ; Moves port 0, which has no step, by one with these bits. VERA adds its 17 bits sooner than the CPU could.
    inline asmsub move(ubyte bits @A) {
        %asm {{
            tsb  cx16.VERA_ADDR_H
            bit  cx16.VERA_DATA0
            trb  cx16.VERA_ADDR_H
        }}
    }

    ; Writes one value to port 0 many times.
    asmsub fill(ubyte value @Y, uword count @AX) clobbers(A,X) {
        %asm {{
            sec
            sbc  #8
            bcc  _borrow
_eight      .rept 8
            sty  cx16.VERA_DATA0
            .endrept
            sbc  #8
            bcs  _eight
_borrow     cpx  #1
            dex
            bcs  _eight
            and  #7
            beq  _done
-           sty  cx16.VERA_DATA0
            dec  a
            bne  -
_done       rts
        }}
    }

    ubyte @zp @scratch inverted

    ; Keeps some bits of each of the next bytes at port 0, which is selected, and then inverts those in `inverted`.
    ; Reads through port 1.
    asmsub alter(uword count @AY, ubyte kept @X) clobbers(A,Y) {
        %asm {{
            sty  P8ZP_SCRATCH_B1
            tay
            bne  +
            cmp  P8ZP_SCRATCH_B1
            beq  _done
            dec  P8ZP_SCRATCH_B1
+           dey
            phy
            lda  cx16.VERA_ADDR_H
            pha
            lda  cx16.VERA_ADDR_M
            ldy  cx16.VERA_ADDR_L
            inc  cx16.VERA_CTRL
            sta  cx16.VERA_ADDR_M
            sty  cx16.VERA_ADDR_L
            pla
            sta  cx16.VERA_ADDR_H
            stz  cx16.VERA_CTRL
            pla                         ; half of count - 1 is the number of whole pairs after the first bytes
            lsr  P8ZP_SCRATCH_B1
            ror  a
            tay
            iny
            bcc  _odd
_pair       txa
            and  cx16.VERA_DATA1
            eor  inverted
            sta  cx16.VERA_DATA0
_odd        txa
            and  cx16.VERA_DATA1
            eor  inverted
            sta  cx16.VERA_DATA0
            dey
            bne  _pair
            dec  P8ZP_SCRATCH_B1
            bpl  _pair
_done       rts
        }}
    }

    ; Writes bytes from memory to port 0.
    sub send(uword source, uword count) {
        ubyte index = 0
        repeat msb(count) {
            do {
                cx16.VERA_DATA0 = source[index]
                index++
            } until index == 0
            source += 256
        }
        repeat lsb(count) {
            cx16.VERA_DATA0 = source[index]
            index++
        }
    }

    ; Writes eight bytes to port 0, each one of two, by the bits from the highest down.
    asmsub send_choices(ubyte bits @A, ubyte if_set @X, ubyte if_clear @Y) clobbers(A) {
        %asm {{
            sec                         ; a 1 behind the bits marks their end
            rol  a
_next       bcs  _set
            sty  cx16.VERA_DATA0
            asl  a
            bne  _next
            rts
_set        stx  cx16.VERA_DATA0
            asl  a
            bne  _next
            rts
        }}
    }

    ; Shows a bitmap at address 0, with 2 ^ depth bits to a pixel, behind an empty text screen of yellow on nothing.
    sub show_bitmap(ubyte depth, bool hires) {
        cx16.VERA_CTRL = 0
        cx16.VERA_DC_VIDEO |= %00110000
        ubyte scale = if hires then 128 else 64
        cx16.VERA_DC_HSCALE = scale
        cx16.VERA_DC_VSCALE = scale
        cx16.VERA_L0_CONFIG = 4 | depth
        cx16.VERA_L0_MAPBASE = 0
        cx16.VERA_L0_TILEBASE = hires as ubyte
        if hires
            cx16.scnsiz(80, 60)
        else
            cx16.scnsiz(40, 30)
        clear_text($9e)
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
        ubyte output = cx16.VERA_DC_VIDEO & 7
        cbm.CINT()
        cx16.VERA_DC_VIDEO = cx16.VERA_DC_VIDEO & $f8 | output
    }

    ; Points port 1 at the eight rows of a character in the KERNAL's character set.
    sub aim_at_glyph(ubyte character) {
        aim_port(1, STEP_1 | 1, $f000 | (character as uword) * 8)
    }
}
