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
            ldx  #$42               ; the system controller's reset line
            ldy  #2
            lda  #0
            jsr  cx16.i2c_write_byte
-           bra  -
        }}
    }

    ; Switches the machine off.
    sub poweroff_system() {
        cx16.poweroff_system()
    }

    ; Waits for a number of sixtieths of a second; the system's interrupt handler must be running.
    asmsub wait(uword jiffies @AY) clobbers(X) {
        repeat jiffies {
            ubyte before, now
            before, void, void = cbm.RDTIM_safe()
            do {
                waitirq()
                now, void, void = cbm.RDTIM_safe()
            } until now != before
        }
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
        ubyte upper = if msb(line) == 0 then 0 else $40
        while cx16.VERA_SCANLINE_L != lsb(line) or cx16.VERA_IEN & $40 != upper {
        }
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

    ; Resets the chips, the sound and the screen, to yellow on black, and locks the character set. `%option no_sysinit`
    ; leaves this out.
    sub init_system() {
        sys.set_irqd()
        cx16.rombank(10)
        silence()
        cx16.rombank(0)
        cx16.mouse_config(0, 0, 0)
        cbm.IOINIT()
        cbm.RESTOR()
        prog8_vera.show_text()
        prog8_vera.clear_text($9e)
        sys.disable_caseswitch()
        sys.clear_irqd()
    }

    private extsub $c09f = silence() clobbers(A,X,Y)

    ; Selects the RAM bank of the variables, and ROM bank 0, where the KERNAL is quickest, or 4 with floats. Every program
    ; gets this.
    sub init_system_phase2() {
        select_variables_bank()
        prog8_interrupts.system_handler = cbm.CINV
        cx16.rombank(if P8_HAS_FLOATS then BASIC_BANK else 0)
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

    ; Makes the machine fit for BASIC again. Keeps A, X, Y and the flags.
    asmsub cleanup_at_exit() {
        %asm {{
            php
            pha
            phx
            lda  #1
            sta  $00
            lda  #p8_sys_startup.BASIC_BANK
            sta  $01
            stz  cx16.VERA_CTRL
            jsr  cbm.CLRCHN
            lda  #9                 ; unlocks the character set
            jsr  cbm.CHROUT
            plx
            pla
            plp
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
