; The Commodore PET 4032: its KERNAL, the VIA, interrupts and start-up.
%option no_symbol_prefixing, ignore_unused
%import prog8_commodore

cbm {
    &ubyte TIME_HI = $8d
    &ubyte TIME_MID = $8e
    &ubyte TIME_LO = $8f
    &uword CINV = $90
    &uword CBINV = $92
    &uword NMINV = $94
    &ubyte STATUS = $96
    &ubyte CURS_X = $c6
    &ubyte FNLEN = $d1
    &ubyte LFN = $d2
    &ubyte SECADR = $d3
    &ubyte DEVNUM = $d4
    &ubyte CURS_Y = $d8
    &ubyte FNADR = $da
    const uword Screen = $8000

    private alias read_clock = cbm.RDTIM

    ; Opens a logical file. An error ends the program with BASIC's message.
    extsub $f563 = OPEN() clobbers(X,Y) -> bool @Pc, ubyte @A
    ; Closes a logical file.
    extsub $f2e2 = CLOSE(ubyte logical @A) clobbers(A,X,Y)

    ; Sets the logical file, device and secondary address for OPEN.
    asmsub SETLFS(ubyte logical @A, ubyte device @X, ubyte secondary @Y) {
        LFN = logical
        DEVNUM = device
        SECADR = secondary
    }

    ; Sets the file name for OPEN.
    asmsub SETNAM(ubyte namelen @A, str filename @XY) {
        FNLEN = namelen
        pokew(&FNADR, filename)
    }

    ; The status of the last I/O.
    asmsub READST() -> ubyte @A {
        %asm {{
            lda  cbm.STATUS
            rts
        }}
    }

    ; Clears the I/O status.
    sub CLEARST() {
        STATUS = 0
    }

    ; The jiffy clock, low byte first.
    asmsub RDTIM() -> ubyte @A, ubyte @X, ubyte @Y {
        %asm {{
            php
            sei
            lda  cbm.TIME_LO
            ldx  cbm.TIME_MID
            ldy  cbm.TIME_HI
            plp
            rts
        }}
    }

    ; Sets the jiffy clock.
    asmsub SETTIM(ubyte low @A, ubyte middle @X, ubyte high @Y) {
        %asm {{
            php
            sei
            sta  cbm.TIME_LO
            stx  cbm.TIME_MID
            sty  cbm.TIME_HI
            plp
            rts
        }}
    }
}

pet {
    const uword VIA1_BASE = $e840
    &ubyte via1prb = $e840
    &ubyte via1pra = $e841
    &ubyte via1ddrb = $e842
    &ubyte via1ddra = $e843
    &uword via1t1 = $e844
    &ubyte via1t1l = $e844
    &ubyte via1t1h = $e845
    &uword via1t1lw = $e846
    &ubyte via1t1ll = $e846
    &ubyte via1t1lh = $e847
    &uword via1t2 = $e848
    &ubyte via1t2l = $e848
    &ubyte via1t2h = $e849
    &ubyte via1sr = $e84a
    &ubyte via1acr = $e84b
    &ubyte via1pcr = $e84c
    &ubyte via1ifr = $e84d
    &ubyte via1ier = $e84e
    &ubyte via1ora = $e84f

    ; BASIC's CONCAT, which reads its arguments from the BASIC text.
    extsub $ff93 = concat() clobbers(A,X,Y)
    ; BASIC's DOPEN, which reads its arguments from the BASIC text.
    extsub $ff96 = dopen() clobbers(A,X,Y)
    ; BASIC's DCLOSE, which reads its arguments from the BASIC text.
    extsub $ff99 = dclose() clobbers(A,X,Y)
    ; BASIC's RECORD, which reads its arguments from the BASIC text.
    extsub $ff9c = record() clobbers(A,X,Y)
    ; BASIC's HEADER, which reads its arguments from the BASIC text.
    extsub $ff9f = header() clobbers(A,X,Y)
    ; BASIC's COLLECT, which reads its arguments from the BASIC text.
    extsub $ffa2 = collect() clobbers(A,X,Y)
    ; BASIC's BACKUP, which reads its arguments from the BASIC text.
    extsub $ffa5 = backup() clobbers(A,X,Y)
    ; BASIC's COPY, which reads its arguments from the BASIC text.
    extsub $ffa8 = copy() clobbers(A,X,Y)
    ; BASIC's APPEND, which reads its arguments from the BASIC text.
    extsub $ffab = append() clobbers(A,X,Y)
    ; BASIC's DSAVE, which reads its arguments from the BASIC text.
    extsub $ffae = dsave() clobbers(A,X,Y)
    ; BASIC's DLOAD, which reads its arguments from the BASIC text.
    extsub $ffb1 = dload() clobbers(A,X,Y)
    ; BASIC's CATALOG, which reads its arguments from the BASIC text.
    extsub $ffb4 = catalog() clobbers(A,X,Y)
    ; BASIC's RENAME, which reads its arguments from the BASIC text.
    extsub $ffb7 = rename() clobbers(A,X,Y)
    ; BASIC's SCRATCH, which reads its arguments from the BASIC text.
    extsub $ffba = scratch() clobbers(A,X,Y)
    ; BASIC's OPEN, which reads its arguments from the BASIC text.
    extsub $ffc0 = open() clobbers(A,X,Y)
    ; BASIC's CLOSE, which reads its arguments from the BASIC text.
    extsub $ffc3 = close() clobbers(A,X,Y)
    ; BASIC's LOAD, which reads its arguments from the BASIC text.
    extsub $ffd5 = load() clobbers(A,X,Y)
    ; BASIC's SAVE, which reads its arguments from the BASIC text.
    extsub $ffd8 = save() clobbers(A,X,Y)
    ; BASIC's VERIFY, which reads its arguments from the BASIC text.
    extsub $ffdb = verify() clobbers(A,X,Y)
    ; BASIC's SYS, which reads its arguments from the BASIC text.
    extsub $ffde = sys() clobbers(A,X,Y)
}

sys {
    const ubyte target = 32

    private uword system_handler

    ; Resets the machine.
    asmsub reset_system() {
        %asm {{
            sei
            jmp  (cbm.RESET_VEC)
        }}
    }

    ; Waits for a number of sixtieths of a second; the system's interrupt handler must be running.
    asmsub wait(uword jiffies @AY) {
        repeat jiffies {
            ubyte before, now
            before, void, void = cbm.RDTIM()
            do {
                now, void, void = cbm.RDTIM()
            } until now != before
        }
    }

    ; Waits for the start of the next frame.
    asmsub waitvsync() clobbers(A) {
        const ubyte DRAWING = $20
        while pet.via1prb & DRAWING == 0 {
        }
        while pet.via1prb & DRAWING != 0 {
        }
    }

    ; Locks the character set, which no key of the PET switches.
    sub disable_caseswitch() {
    }

    ; Unlocks the character set, which no key of the PET switches.
    sub enable_caseswitch() {
    }

    ; Calls `handler` at every frame; it returns true to run the system's handler too.
    asmsub set_irq(uword handler @AY) clobbers(A) {
        set_irqd()
        irq_handler = handler
        if system_handler == 0
            system_handler = cbm.CINV
        cbm.CINV = &frame_interrupt
        clear_irqd()
    }

    ; Gives interrupts back to the system's handler.
    asmsub restore_irq() clobbers(A) {
        set_irqd()
        if system_handler != 0
            cbm.CINV = system_handler
        clear_irqd()
    }

    private asmsub frame_interrupt() {
        %asm {{
            jsr  sys.run_irq_handler
            beq  +
            jmp  (sys.system_handler)
+           lda  $e812              ; reading the first PIA's port B acknowledges it
            pla
            tay
            pla
            tax
            pla
            rti
        }}
    }
}

p8_sys_startup {
    ; Clears the screen and selects capitals and graphics. `%option no_sysinit` leaves this out.
    sub init_system() {
        pet.via1pcr = 12
        cbm.CHROUT(147)
    }

    ; The part of the start-up that every program gets; the PET needs none.
    sub init_system_phase2() {
    }

    ; Makes the machine fit for BASIC again. Keeps A, X, Y and the flags.
    asmsub cleanup_at_exit() {
        %asm {{
            php
            pha
            txa
            pha
            jsr  cbm.CLRCHN
            pla
            tax
            pla
            plp
            rts
        }}
    }
}
