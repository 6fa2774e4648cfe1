; The Commander X16: its KERNAL, chips, memory banks, interrupts and start-up.
%option no_symbol_prefixing, ignore_unused
%import prog8_kernal
%import prog8_x16_chips
%import prog8_x16_kernal
%import prog8_x16_audio
%import prog8_x16_system
%import prog8_x16_interrupts
%import prog8_vera

cbm {
    &ubyte SAREG = $030c
    &ubyte SXREG = $030d
    &ubyte SYREG = $030e
    &ubyte SPREG = $030f
    &uword USRADD = $0311

    private alias read_clock = cbm.RDTIM_safe

    ; Reads the top of memory and the number of RAM banks if `dir`, or else sets them.
    extsub $ff99 = MEMTOP(uword address @XY, bool dir @Pc) -> uword @XY, ubyte @A
    ; Saves from the address held in zero page at `zp_startaddr` up to `endaddr`; gives an error flag and number.
    extsub $ffd8 = SAVE(ubyte zp_startaddr @A, uword endaddr @XY) clobbers(X,Y) -> bool @Pc, ubyte @A
    ; The number of columns and rows.
    extsub $ffed = SCREEN() -> ubyte @X, ubyte @Y

    ; RDTIM with interrupts disabled, so that the three bytes belong together.
    asmsub RDTIM_safe() -> ubyte @A, ubyte @X, ubyte @Y {
        %asm {{
            php
            sei
            jsr  cbm.RDTIM
            plp
            rts
        }}
    }

    ; Clears the I/O status.
    sub CLEARST() {
        cx16.extapi(cx16.EXTAPI_clear_status)
    }
}

sys {
    const ubyte target = 16

    ; Resets the machine.
    asmsub reset_system() {
        %asm {{
            sei
            stz  $01
-           ldx  #$42               ; the system controller's reset line
            ldy  #2
            lda  #0
            jsr  cx16.i2c_write_byte
            bra  -
        }}
    }

    ; Switches the machine off.
    sub poweroff_system() {
        cx16.poweroff_system()
    }

    ; Waits for a number of sixtieths of a second; the system's interrupt handler must be running.
    asmsub wait(uword jiffies @AY) clobbers(X) {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            jsr  cbm.RDTIM_safe
_jiffy      ldx  P8ZP_SCRATCH_W1
            bne  +
            ldx  P8ZP_SCRATCH_W1+1
            beq  _done
            dec  P8ZP_SCRATCH_W1+1
+           dec  P8ZP_SCRATCH_W1
            sta  P8ZP_SCRATCH_B1
-           jsr  cbm.RDTIM_safe
            cmp  P8ZP_SCRATCH_B1
            beq  -
            bra  _jiffy
_done       rts
        }}
    }

    ; Waits for the next interrupt, which is the end of the frame unless the program enables others.
    inline asmsub waitvsync() {
        %asm {{
            wai
        }}
    }

    ; Waits for the next interrupt.
    inline asmsub waitirq() {
        %asm {{
            wai
        }}
    }

    ; Waits until the beam is on a raster line.
    asmsub waitrasterline(uword line @AY) {
        %asm {{
-           cmp  cx16.VERA_SCANLINE_L
            bne  -
            bit  cx16.VERA_IEN      ; V is the line's ninth bit
            bvs  +
            cpy  #0
            bne  -
            rts
+           cpy  #0
            beq  -
            rts
        }}
    }

    ; Stops SHIFT with ALT from switching the character set.
    sub disable_caseswitch() {
        cbm.CHROUT(8)
    }

    ; Lets SHIFT with ALT switch the character set.
    sub enable_caseswitch() {
        cbm.CHROUT(9)
    }
}

p8_sys_startup {
    private const ubyte BASIC_BANK = 4
    private const ubyte ROM_BANK = if P8_HAS_FLOATS then BASIC_BANK else 0

    ; Resets the chips, the sound and the screen, to yellow on black, and locks the character set. The video output
    ; stays as it is. `%option no_sysinit` leaves this out.
    inline asmsub init_system() {
        %asm {{
            sei
            lda  #10                ; the audio ROM
            sta  $01
            jsr  p8_sys_startup.silence
            stz  $01
            lda  #0                 ; no mouse
            tax
            jsr  cx16.mouse_config
            jsr  cbm.IOINIT
            jsr  cbm.RESTOR
            stz  cx16.VERA_CTRL
            lda  cx16.VERA_DC_VIDEO
            pha
            jsr  cbm.CINT
            pla
            eor  cx16.VERA_DC_VIDEO
            and  #%00000111         ; the kind of output, and whether it has color
            eor  cx16.VERA_DC_VIDEO
            sta  cx16.VERA_DC_VIDEO
            stz  cx16.VERA_DC_BORDER
            jsr  cx16.PRIMM
            .byte $90, 1, $9e, 147, 8, 0 ; black, as the background; yellow; clear; lock
            cli
        }}
    }

    private extsub $c09f = silence() clobbers(A,X,Y)

    ; Selects the RAM bank of the variables, and ROM bank 0, where the KERNAL is quickest, or 4 with floats. Every program
    ; gets this.
    inline asmsub init_system_phase2() {
        %asm {{
            lda  #PROG8_VARSHIGH_RAMBANK
            sta  $00
            .if  p8_sys_startup.ROM_BANK != 0
            lda  #p8_sys_startup.ROM_BANK
            sta  $01
            .elsif !PROG8_SYSINIT
            stz  $01
            .endif
            .if  !PROG8_SYSINIT
            cli
            .endif
        }}
    }

    ; Selects RAM bank 1, or the one that `--varshigh` or `--slabshigh` names.
    asmsub select_variables_bank() clobbers(A) {
        %asm {{
            .cerror PROG8_VARSHIGH_RAMBANK == 0, "RAM bank 0 is the KERNAL's; give --varshigh and --slabshigh a bank from 1 up"
            lda  #PROG8_VARSHIGH_RAMBANK
            sta  $00
            rts
        }}
    }

    ; Makes the machine fit for BASIC again. Leaves A, X, Y and the carry at 0.
    asmsub cleanup_at_exit() {
        %asm {{
            lda  #1
            sta  $00
            lda  #p8_sys_startup.BASIC_BANK
            sta  $01
            stz  cx16.VERA_CTRL     ; the screen editor takes port 0 to be selected
            jsr  cbm.CLRCHN
            lda  #9                 ; unlocks the character set
            jsr  cbm.CHROUT         ; clears the carry
            lda  #0
            tax
            tay
            rts
        }}
    }

    ; The routine behind `extsub @bank` and `callfar`: the address and the bank follow the JSR.
    asmsub jsrfar() {
        %asm {{
            jmp  cx16.JSRFAR
        }}
    }
}
