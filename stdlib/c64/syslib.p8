; The Commodore 64: its KERNAL, memory banks, interrupts and start-up.
%option no_symbol_prefixing, ignore_unused
%import prog8_vic

cbm {
    &ubyte SFDX = $cb
    &ubyte COLOR = $0286
    &ubyte HIBASE = $0288
    &ubyte SHFLAG = $028d
    &ubyte SAREG = $030c
    &ubyte SXREG = $030d
    &ubyte SYREG = $030e
    &ubyte SPREG = $030f
    &uword USRADD = $0311
    &uword USERCMD = $032e

    ; Prints a string; the BASIC ROM must be banked in.
    extsub $ab1e = STROUT(str strptr @AY) clobbers(A,X,Y)
    ; Clears the screen.
    extsub $e544 = CLEARSCR() clobbers(A,X,Y)
    ; Puts the cursor at the top left.
    extsub $e566 = HOMECRSR() clobbers(A,X,Y)
    ; The system's interrupt handler, to jump to.
    extsub $ea31 = IRQDFRT() clobbers(A,X,Y)
    ; The end of the system's interrupt handler, which restores the registers and returns.
    extsub $ea81 = IRQDFEND() clobbers(A,X,Y)
    ; The number of columns and rows.
    extsub $ffed = SCREEN() -> ubyte @X, ubyte @Y
}

c64 {
    ; Selects the ROMs and I/O that are visible, by the low three bits of the processor port.
    asmsub banks(ubyte banks @A) {
        %asm {{
            eor  $01
            and  #%00000111
            eor  $01
            sta  $01
            rts
        }}
    }

    ; The setting that `banks` made.
    asmsub getbanks() -> ubyte @A {
        return @($01) & 7
    }

    ; Calls into another bank: `jsr x16jsrfar` is followed by the address and the bank. Passes A, X, Y and the flags.
    asmsub x16jsrfar() {
        %asm {{
            sta  P8ZP_SCRATCH_B1
            sty  P8ZP_SCRATCH_REG
            php
            pla
            sta  P8ZP_SCRATCH_PTR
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
            lda  $01
            pha
            ldy  #1
            lda  (P8ZP_SCRATCH_W1),y
            sta  P8ZP_SCRATCH_W2
            iny
            lda  (P8ZP_SCRATCH_W1),y
            sta  P8ZP_SCRATCH_W2+1
            iny
            lda  (P8ZP_SCRATCH_W1),y
            jsr  c64.banks
            lda  P8ZP_SCRATCH_PTR
            pha
            lda  P8ZP_SCRATCH_B1
            ldy  P8ZP_SCRATCH_REG
            plp
            jsr  _target
            sta  P8ZP_SCRATCH_B1
            php
            pla
            sta  P8ZP_SCRATCH_PTR
            pla
            sta  $01
            lda  P8ZP_SCRATCH_PTR
            pha
            lda  P8ZP_SCRATCH_B1
            plp
            rts
_target     jmp  (P8ZP_SCRATCH_W2)
        }}
    }

    ; The start of the 16 KB that the VIC sees.
    sub get_vic_memory_base() -> uword {
        CIA2DDRA |= 3
        return mkword(~CIA2PRA << 6, 0)
    }

    ; The address of the screen's characters.
    sub get_char_matrix_ptr() -> uword {
        return get_vic_memory_base() + mkword((VMCSB & $f0) >> 2, 0)
    }

    ; The address of the bitmap.
    sub get_bitmap_ptr() -> uword {
        return get_vic_memory_base() + mkword((VMCSB & $08) << 2, 0)
    }

    ; The address of the eight sprite pointers.
    sub get_sprite_addr_ptrs() -> uword {
        return get_char_matrix_ptr() + 1016
    }

    ; Points a sprite at its image, which is aligned to 64 bytes and in the VIC's 16 KB.
    sub set_sprite_ptr(ubyte sprite_num, uword sprite_data_address) {
        @(get_sprite_addr_ptrs() + sprite_num) = lsb(sprite_data_address >> 6)
    }
}

sys {
    const ubyte target = 64

    ; Resets the machine.
    asmsub reset_system() {
        %asm {{
            .if PROG8_UNDER_BASIC
            sei                     ; the interrupt handler may lie there
            .endif
            lda  #$37
            sta  $01
            jmp  (cbm.RESET_VEC)
        }}
    }

    ; Stops SHIFT with the Commodore key from switching the character set.
    sub disable_caseswitch() {
        @($0291) = $80
    }

    ; Lets SHIFT with the Commodore key switch the character set.
    sub enable_caseswitch() {
        @($0291) = 0
    }

    ; Disables the STOP key and the switching of character sets.
    sub disable_runstop_and_charsetswitch() {
        p8_sys_startup.disable_runstop_and_charsetswitch()
    }

    ; Enables the STOP key and the switching of character sets.
    sub enable_runstop_and_charsetswitch() {
        p8_sys_startup.enable_runstop_and_charsetswitch()
    }

    ; Calls `handler` sixty times a second; it returns true to run the system's handler too.
    asmsub set_irq(uword handler @AY) clobbers(A) {
        irqsafe_set_irqd()
        irq_handler = handler
        install_interrupt(&timer_interrupt)
        irqsafe_clear_irqd()
    }

    ; Gives interrupts back to the system's handler.
    asmsub restore_irq() clobbers(A) {
        irqsafe_set_irqd()
        cbm.CINV = &cbm.IRQDFRT
        c64.IREQMASK = 0
        c64.CIA1ICR = $81
        irqsafe_clear_irqd()
    }

    private inline sub install_interrupt(uword entry) {
        cbm.CINV = entry
    }

    private asmsub timer_interrupt() {
        %asm {{
            jsr  sys.run_irq_handler
            beq  +
            jmp  cbm.IRQDFRT
+           lda  #$ff
            sta  c64.VICIRQ
            lda  c64.CIA1ICR
            pla
            tay
            pla
            tax
            pla
            rti
        }}
    }

    ; It is acknowledged after the handler, since setting the line on which the beam is raises it again.
    private asmsub raster_interrupt() {
        %asm {{
            jsr  sys.run_irq_handler
            ldx  #$ff
            stx  c64.VICIRQ
            tax
            beq  +
            jmp  cbm.IRQDFRT
+           pla
            tay
            pla
            tax
            pla
            rti
        }}
    }
}

p8_sys_startup {
    private const uword KERNALS_STOP = $f6ed        ; what cbm.ISTOP holds after a reset
    private const bool HAS_FLOATS = P8_HAS_FLOATS
    private const bool IN_ROM = P8_IN_ROM

    private &ubyte top_page = $0284                 ; of the memory that cbm.MEMTOP reports
    private &ubyte key_repeat = $028a
    private &ubyte case_lock = $0291

    ; A program that reaches under BASIC banks it out before anything else, also with `%option no_sysinit`.
    private inline asmsub first_steps() {
        %asm {{
            .if PROG8_UNDER_BASIC
            lda  $01
            and  #%00000011
            cmp  #%00000011         ; only then is BASIC visible
            bne  +
            dec  $01
+
            .endif
        }}
    }

    ; A cartridge starts before the KERNAL has prepared anything.
    asmsub init_cartridge() {
        %asm {{
            lda  #$08
            sta  c64.SCROLX
            jsr  cbm.IOINIT
            jsr  cbm.RAMTAS
            jsr  cbm.RESTOR
            jsr  cbm.CINT
            cli
            rts
        }}
    }

    ; The KERNAL hands RESTORE to a cartridge, with A, X and Y pushed. The key does nothing.
    asmsub nmi() {
        %asm {{
            pla
            tay
            pla
            tax
            pla
            rti
        }}
    }

    ; Resets the chips and the screen, makes every key repeat, and disables the STOP key and the switching of character
    ; sets. It banks out BASIC, unless the program calls that, or has floats and lies below it. `%option no_sysinit`
    ; leaves this out.
    inline asmsub init_system() {
        %asm {{
            sei
            jsr  cbm.IOINIT
            jsr  cbm.RESTOR
            jsr  cbm.CINT
            ldx  #6
            stx  c64.EXTCOL
            inx
            stx  cbm.COLOR
            lda  #$80
            sta  c64.BGCOL0         ; black, since only four bits count
            sta  p8_sys_startup.key_repeat
            sta  p8_sys_startup.case_lock
            lda  #<_no_key
            sta  cbm.ISTOP
            lda  #>_no_key
            sta  cbm.ISTOP+1
            bne  +                  ; always
_no_key     lda  #$ff
            rts
+
            .if  !p8_sys_startup.IN_ROM && !PROG8_KEEPS_BASIC && (!p8_sys_startup.HAS_FLOATS || PROG8_UNDER_BASIC)
            lda  #$36
            sta  $01
            lda  #$d0
            sta  p8_sys_startup.top_page
            .endif
            cli
        }}
    }

    ; The part of the start-up that every program gets; the C64 needs none.
    inline asmsub init_system_phase2() {
        %asm {{
        }}
    }

    ; Makes the machine fit for BASIC again. Leaves A, X, Y and the carry at 0.
    asmsub cleanup_at_exit() {
        %asm {{
            lda  #<p8_sys_startup.KERNALS_STOP
            sta  cbm.ISTOP
            lda  #>p8_sys_startup.KERNALS_STOP
            sta  cbm.ISTOP+1
            lda  #$37               ; from here on, the rest of the program may be hidden
            sta  $01
            lda  #$a0
            sta  p8_sys_startup.top_page
            jsr  cbm.CLRCHN
            lda  #0
            sta  p8_sys_startup.key_repeat
            sta  p8_sys_startup.case_lock
            tax
            tay
            clc
            rts
        }}
    }

    ; The routine behind `extsub @bank` and `callfar`: the address and the bank follow the JSR.
    asmsub jsrfar() {
        %asm {{
            jmp  c64.x16jsrfar
        }}
    }

    ; Disables the STOP key and the switching of character sets.
    asmsub disable_runstop_and_charsetswitch() clobbers(A) {
        %asm {{
            lda  #$80
            sta  p8_sys_startup.case_lock
            lda  #<_no_key
            sta  cbm.ISTOP
            lda  #>_no_key
            sta  cbm.ISTOP+1
_no_key     lda  #$ff               ; skipping the KERNAL's load of the key's row would let a saved $7f stop SAVE
            rts
        }}
    }

    ; Enables the STOP key and the switching of character sets.
    asmsub enable_runstop_and_charsetswitch() clobbers(A) {
        case_lock = 0
        cbm.ISTOP = KERNALS_STOP
    }
}
