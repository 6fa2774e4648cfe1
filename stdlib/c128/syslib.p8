; The Commodore 128: its KERNAL, memory banks, interrupts and start-up.
%option no_symbol_prefixing, ignore_unused
%import prog8_vic

cbm {
    &ubyte SHFLAG = $d3
    &ubyte SFDX = $d4
    &ubyte COLOR = $f1
    &uword ICRNCH2 = $030c
    &uword IQPLOP2 = $030e
    &uword IGONE2 = $0310
    &uword IEXMON = $032e

    ; The system's interrupt handler, to jump to.
    extsub $fa65 = IRQDFRT() clobbers(A,X,Y)
    ; The end of the system's interrupt handler, which restores the bank and the registers and returns.
    extsub $ff33 = IRQDFEND() clobbers(A,X,Y)
    ; The last column and row of the current window.
    extsub $ffed = SCRORG() clobbers(A) -> ubyte @X, ubyte @Y

    ; The number of columns and rows.
    asmsub SCREEN() -> ubyte @X, ubyte @Y {
        return if c128.is80() then 80 else 40, 25
    }
}

c128 {
    &ubyte SCREEN_MODE = $d7
    &ubyte VM1 = $0a2c
    &ubyte VM2 = $0a2d
    &ubyte VM3 = $0a2e
    &ubyte VM4 = $0a2f
    &ubyte MMUCR = $ff00

    ; RAM bank 0 up to $bfff, then the KERNAL and I/O
    const ubyte PROGRAM_BANKS = $0e

    private &ubyte key_vector_low = $033c
    private &ubyte initialized = $0a04      ; bit 0 lets the system's interrupt handler call BASIC's

    ; Sets the fast serial port to output if the carry is set, or else to input.
    extsub $ff47 = SPIN_SPOUT() clobbers(A)
    ; Closes all files on a device.
    extsub $ff4a = CLOSE_ALL(ubyte device @A) clobbers(A,X,Y)
    ; Turns the machine into a C64.
    extsub $ff4d = C64_MODE()
    ; Sends a command to the RAM expansion.
    extsub $ff50 = DMA_CALL(ubyte bank @X, ubyte command @Y) clobbers(A,X)
    ; Boots from a disk.
    extsub $ff53 = BOOT_CALL(ubyte device @X, ubyte drive @A) clobbers(A,X,Y)
    ; Starts the cartridges, and boots from drive 8.
    extsub $ff56 = PHOENIX() clobbers(A,X,Y)
    ; Finds an open file by its logical number; the flag is true if there is none.
    extsub $ff59 = LKUPLA(ubyte lfn @A) clobbers(A,Y) -> bool @Pc, ubyte @X
    ; Finds an open file by its secondary address; the flag is true if there is none.
    extsub $ff5c = LKUPSA(ubyte sa @Y) clobbers(Y) -> bool @Pc, ubyte @A, ubyte @X
    ; Switches between the screens of 40 and 80 columns.
    extsub $ff5f = SWAPPER() clobbers(A,X,Y)
    ; Copies the character set to the 80-column chip.
    extsub $ff62 = DLCHR() clobbers(A,X,Y)
    ; Gives a function key its text.
    extsub $ff65 = PFKEY(ubyte zpaddr @A, ubyte key @X, ubyte length @Y)
    ; Sets the banks of the data and the name for LOAD, SAVE and OPEN.
    extsub $ff68 = SETBNK(ubyte data_bank @A, ubyte filename_bank @X)
    ; The value of MMUCR for a bank number.
    extsub $ff6b = GETCFG(ubyte bank @X) -> ubyte @A
    ; Calls into another bank; $02 to $08 hold the bank, the address, the flags and the registers.
    extsub $ff6e = JSRFAR() clobbers(A,X)
    ; Jumps into another bank, as JSRFAR calls.
    extsub $ff71 = JMPFAR() clobbers(A,X)
    ; Reads a byte of any bank, through a pointer in zero page.
    extsub $ff74 = INDFET(ubyte zpaddr @A, ubyte bank @X, ubyte offset @Y) clobbers(X) -> ubyte @A
    ; Writes a byte of any bank, through the pointer in zero page that $02b9 names.
    extsub $ff77 = INDSTA(ubyte value @A, ubyte bank @X, ubyte offset @Y) clobbers(X)
    ; Compares with a byte of any bank, through the pointer in zero page that $02c8 names.
    extsub $ff7a = INDCMP(ubyte value @A, ubyte bank @X, ubyte offset @Y) clobbers(X) -> bool @Pz, bool @Pc, bool @Pv
    ; Prints the string that follows the JSR.
    extsub $ff7d = PRIMM()

    ; Selects the memory that is visible, by a value of MMUCR.
    asmsub banks(ubyte banks @A) {
        MMUCR = banks
    }

    ; The setting that `banks` made.
    asmsub getbanks() -> ubyte @A {
        return MMUCR
    }

    ; Banks out BASIC, and keeps its interrupt handler from running.
    asmsub disable_basic() clobbers(A) {
        initialized &= $fe
        MMUCR = PROGRAM_BANKS
    }

    ; Whether text goes to the 80-column screen.
    sub is80() -> bool {
        return SCREEN_MODE >= 128
    }

    ; Sends text to the 40-column screen.
    sub set40() {
        if is80()
            SWAPPER()
    }

    ; Sends text to the 80-column screen.
    sub set80() {
        if not is80()
            SWAPPER()
    }

    ; Makes the function keys give their own codes instead of their texts.
    sub disable_fkey_macros() {
        key_vector_low = $b7        ; $c6b7 lies just past the editor's test for function keys
    }

    ; Makes the function keys give their texts again.
    sub enable_fkey_macros() {
        key_vector_low = $ad
    }

    ; Calls into another bank: `jsr x16jsrfar` is followed by the address and the bank. Passes A, X, Y and the flags.
    ; The KERNAL's JSRFAR returns with BASIC banked in, so it is called from low memory.
    asmsub x16jsrfar() {
        %asm {{
            sta  $06
            stx  $07
            sty  $08
            php
            pla
            sta  $05
            pla
            sta  P8ZP_SCRATCH_W1
            clc
            adc  #3
            tay
            pla
            sta  P8ZP_SCRATCH_W1+1
            adc  #0
            pha                     ; return behind the three bytes
            tya
            pha
            ldy  #3
-           lda  (P8ZP_SCRATCH_W1),y
            ldx  _places-1,y
            sta  $00,x
            dey
            bne  -
            ldy  #_end-_bridge-1
-           lda  _bridge,y
            sta  c128.BRIDGE,y
            dey
            bpl  -
            lda  c128.MMUCR
            jsr  c128.BRIDGE
            lda  $05
            pha
            lda  $06
            ldx  $07
            ldy  $08
            plp
            rts
_places     .byte  $04, $03, $02
_bridge     pha
            jsr  c128.JSRFAR
            pla
            sta  c128.MMUCR
            rts
_end
            ; !notreached!
        }}
    }

    private const uword BRIDGE = $0bf0      ; in the cassette buffer
}

sys {
    const ubyte target = 128

    private &ubyte case_lock = $f7
    private &ubyte[8] interrupt_entry = $0be8       ; in the cassette buffer

    ; The editor's interrupt sets the VIC's mode and raster line by this byte, unless it is HANDS_OFF.
    private &ubyte editor_graphics = $d8
    private const ubyte HANDS_OFF = $ff
    private ubyte graphics_before
    private bool has_taken_vic

    ; Resets the machine.
    asmsub reset_system() {
        %asm {{
            sei
            jmp  (cbm.RESET_VEC)
        }}
    }

    ; Stops SHIFT with the Commodore key from switching the character set.
    sub disable_caseswitch() {
        case_lock |= $80
    }

    ; Lets SHIFT with the Commodore key switch the character set.
    sub enable_caseswitch() {
        case_lock &= $7f
    }

    ; Disables the STOP key and the switching of character sets.
    sub disable_runstop_and_charsetswitch() {
        p8_sys_startup.disable_runstop_and_charsetswitch()
    }

    ; Enables the STOP key and the switching of character sets.
    sub enable_runstop_and_charsetswitch() {
        p8_sys_startup.enable_runstop_and_charsetswitch()
    }

    ; Calls `handler` at every frame; it returns true to run the system's handler too.
    asmsub set_irq(uword handler @AY) clobbers(A) {
        irqsafe_set_irqd()
        irq_handler = handler
        enter_from_low_memory(&raster_interrupt)
        irqsafe_clear_irqd()
    }

    ; Gives interrupts back to the system's handler.
    asmsub restore_irq() clobbers(A) {
        irqsafe_set_irqd()
        cbm.CINV = &cbm.IRQDFRT
        if has_taken_vic
            editor_graphics = graphics_before
        has_taken_vic = false
        set_rasterline(255)
        c64.IREQMASK = 1
        irqsafe_clear_irqd()
    }

    ; For set_rasterirq, whose line must outlast the system's handler.
    private sub install_interrupt(uword entry) {
        if editor_graphics != HANDS_OFF {
            graphics_before = editor_graphics
            has_taken_vic = true
            editor_graphics = HANDS_OFF
        }
        enter_from_low_memory(entry)
    }

    ; The KERNAL enters a handler with BASIC banked in over the program, so the way in lies below it.
    private sub enter_from_low_memory(uword entry) {
        ubyte[6] code = [$a9, c128.PROGRAM_BANKS, $8d, $00, $ff, $4c]       ; lda #, sta MMUCR, jmp
        for index in 5 downto 0
            interrupt_entry[index] = code[index]
        pokew(&interrupt_entry + 6, entry)
        cbm.CINV = &interrupt_entry
    }

    ; The system's own interrupt is the VIC's too, and its handler acknowledges it.
    private asmsub raster_interrupt() {
        %asm {{
            jsr  sys.run_irq_handler
            beq  +
            jmp  cbm.IRQDFRT
+           lda  #1
            sta  c64.VICIRQ
            jmp  cbm.IRQDFEND
        }}
    }
}

p8_sys_startup {
    ; SYS leaves the BASIC ROM over $4000-$bfff, where the rest of the program may lie.
    private inline asmsub first_steps() {
        %asm {{
            lda  #$0e
            sta  $ff00
        }}
    }

    private const uword KERNALS_STOP = $f66e        ; what cbm.ISTOP holds after a reset
    private &ubyte top_page = $0a08                 ; of the memory that cbm.MEMTOP reports

    ; Resets the chips and the screen, and disables the STOP key, the switching of character sets and the texts of the
    ; function keys. `%option no_sysinit` leaves this out.
    sub init_system() {
        sys.set_irqd()
        cbm.IOINIT()
        cbm.RESTOR()
        cbm.CINT()
        c64.EXTCOL = 6
        c64.BGCOL0 = 0
        cbm.COLOR = 7
        disable_runstop_and_charsetswitch()
        c128.disable_fkey_macros()
        top_page = $c0
        sys.clear_irqd()
    }

    ; Keeps BASIC out, and makes files go to and from the program's bank. Every program gets this.
    sub init_system_phase2() {
        c128.disable_basic()
        c128.SETBNK(0, 0)
    }

    ; Makes the machine fit for BASIC again, whose SYS banks it back in. Leaves A, X, Y and the carry at 0.
    asmsub cleanup_at_exit() {
        %asm {{
            jsr  cbm.CLRCHN
            jsr  p8_sys_startup.enable_runstop_and_charsetswitch
            jsr  c128.enable_fkey_macros
            lda  #$ff
            sta  p8_sys_startup.top_page
            lda  $0a04
            ora  #1
            sta  $0a04
            lda  #0                 ; to BASIC, these two scratch bytes are the step of AUTO
            sta  $74
            sta  $75
            tax
            tay
            clc
            rts
        }}
    }

    ; Disables the STOP key and the switching of character sets.
    asmsub disable_runstop_and_charsetswitch() clobbers(A) {
        sys.disable_caseswitch()
        &ubyte[3] no_key = $0be5            ; in the cassette buffer, since the KERNAL may call it with BASIC banked in
        no_key[0] = $a9                     ; lda #$ff, rts
        no_key[1] = $ff
        no_key[2] = $60
        cbm.ISTOP = &no_key
    }

    ; Enables the STOP key and the switching of character sets.
    asmsub enable_runstop_and_charsetswitch() clobbers(A) {
        sys.enable_caseswitch()
        cbm.ISTOP = KERNALS_STOP
    }

    ; The routine behind `extsub @bank` and `callfar`: the address and the bank follow the JSR.
    asmsub jsrfar() {
        %asm {{
            jmp  c128.x16jsrfar
        }}
    }
}
