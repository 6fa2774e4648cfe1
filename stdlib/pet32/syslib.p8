; The Commodore PET 4032: its KERNAL, the VIA, interrupts and start-up.
%option no_symbol_prefixing, ignore_unused
%import prog8_commodore
%import prog8_jiffies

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

    ; The ROM ends a program with BASIC's message on any error, and on the STOP key. So the routines below find these
    ; out first, and report them as the C64's KERNAL does.
    private const ubyte TOO_MANY_FILES = 1
    private const ubyte FILE_OPEN = 2
    private const ubyte DEVICE_NOT_PRESENT = 5
    private const ubyte BAD_FILE_NUMBER = 6
    private const ubyte FIRST_BUS_DEVICE = 4
    private const ubyte NO_LISTENER = $80           ; a bit of STATUS
    private const ubyte ROW_WITH_STOP = $ef

    private &ubyte last_key_row = $9b
    private &ubyte waiting_keys = $9e
    private &ubyte open_file_count = $ae
    private &ubyte[10] open_files = $0251

    private extsub $f0d5 = rom_listen() clobbers(A)
    private extsub $f1b9 = rom_unlisten() clobbers(A)
    private extsub $f563 = rom_open() clobbers(A,X,Y)
    private extsub $ffc6 = rom_choose_input(ubyte logical @X)
    private extsub $ffc9 = rom_choose_output(ubyte logical @X)

    ; Closes a logical file.
    extsub $f2e2 = CLOSE(ubyte logical @A) clobbers(A,X,Y)

    private sub is_open(ubyte logical) -> bool {
        ubyte index = open_file_count
        while index != 0 {
            index--
            if open_files[index] == logical
                return true
        }
        return false
    }

    ; Opens a logical file; gives an error flag and the error's number.
    asmsub OPEN() clobbers(X,Y) -> bool @Pc, ubyte @A {
        if LFN == 0
            return true, BAD_FILE_NUMBER
        if is_open(LFN)
            return true, FILE_OPEN
        if open_file_count == len(open_files)
            return true, TOO_MANY_FILES

        STATUS = 0
        if DEVNUM >= FIRST_BUS_DEVICE {
            rom_listen()
            rom_unlisten()
        }
        if STATUS & NO_LISTENER == 0
            rom_open()
        if STATUS & NO_LISTENER != 0
            return true, DEVICE_NOT_PRESENT
        return false, 0
    }

    ; Makes an open logical file the input; true if that fails.
    asmsub CHKIN(ubyte logical @X) clobbers(A,X) -> bool @Pc {
        if not is_open(logical)
            return true
        rom_choose_input(logical)
        return false
    }

    ; Makes an open logical file the output.
    asmsub CHKOUT(ubyte logical @X) clobbers(A,X) {
        if is_open(logical)
            rom_choose_output(logical)
    }

    ; Whether the STOP key is down, and the state of its keyboard row.
    asmsub STOP() clobbers(X) -> bool @Pz, ubyte @A {
        ubyte row = last_key_row
        if row != ROW_WITH_STOP
            return false, row
        CLRCHN()
        waiting_keys = 0
        return true, row
    }

    ; Whether the STOP key is down.
    asmsub STOP2() clobbers(A,X) -> bool @Pz {
        bool is_down
        is_down, void = STOP()
        return is_down
    }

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
        irqsafe_set_irqd()
        irq_handler = handler
        if system_handler == 0
            system_handler = cbm.CINV
        cbm.CINV = &frame_interrupt
        irqsafe_clear_irqd()
    }

    ; Gives interrupts back to the system's handler.
    asmsub restore_irq() clobbers(A) {
        irqsafe_set_irqd()
        if system_handler != 0
            cbm.CINV = system_handler
        irqsafe_clear_irqd()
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
    inline asmsub init_system() {
        %asm {{
            lda  #12
            sta  pet.via1pcr
            lda  #147
            jsr  cbm.CHROUT
            cli
        }}
    }

    ; The part of the start-up that every program gets; the PET needs none.
    inline asmsub init_system_phase2() {
        %asm {{
        }}
    }

    ; Leaves A, X, Y and the carry at 0.
    asmsub cleanup_at_exit() {
        %asm {{
            lda  #0
            tax
            tay
            clc
            rts
        }}
    }
}
