; What the C64, C128, PET and X16 have in common: leaving the program, and handy forms of the KERNAL's calls.
%option no_symbol_prefixing, ignore_unused
%import prog8_sys
%import prog8_cpu

cbm {
    %option merge

    &uword NMI_VEC = $fffa
    &uword RESET_VEC = $fffc
    &uword IRQ_VEC = $fffe

    ; Makes the keyboard the input and the screen the output.
    extsub $ffcc = CLRCHN() clobbers(A,X)
    ; Reads a character from the input; from the keyboard, after a whole line has been typed.
    extsub $ffcf = CHRIN() clobbers(X,Y) -> ubyte @A
    ; Writes a character to the output.
    extsub $ffd2 = CHROUT(ubyte character @A)
    ; An error flag and the next character of the input, 0 if no key is waiting.
    extsub $ffe4 = GETIN() clobbers(X,Y) -> bool @Pc, ubyte @A
    ; Forgets all open files.
    extsub $ffe7 = CLALL() clobbers(A,X)
    ; Advances the jiffy clock by one.
    extsub $ffea = UDTIM() clobbers(A,X)

    ; GETIN without the error flag.
    extsub $ffe4 = GETIN2() clobbers(X,Y) -> ubyte @A

    ; The low 16 bits of the jiffy clock.
    asmsub RDTIM16() clobbers(X) -> uword @AY {
        ubyte low, middle
        low, middle, void = read_clock()
        return mkword(middle, low)
    }

    ; The jiffy clock.
    asmsub RDTIML() clobbers(X) -> long @R0R1 {
        ubyte low, middle, high = read_clock()
        return mklong(0, high, middle, low)
    }

    ; Sets the jiffy clock, which has 24 bits.
    asmsub SETTIML(long jiffies @R0R1) {
        SETTIM(lsb(jiffies), msb(lsw(jiffies)), lsb(msw(jiffies)))
    }

    ; Discards the keys that are waiting.
    sub kbdbuf_clear() {
        while GETIN2() != 0 {
        }
    }
}

sys {
    %option merge

    ; Ends the program with a status, which its caller finds in A.
    asmsub exit(ubyte returnvalue @A) {
        %asm {{
            ldx  prog8_lib.orig_stackpointer
            txs
            pha
            jsr  p8_sys_startup.cleanup_at_exit
            pla
            rts
        }}
    }

    ; Ends the program with results in A, X and Y.
    asmsub exit2(ubyte resulta @A, ubyte resultx @X, ubyte resulty @Y) {
        %asm {{
            clc
            jmp  sys.exit3
        }}
    }

    ; Ends the program with results in A, X, Y and the carry flag.
    asmsub exit3(ubyte resulta @A, ubyte resultx @X, ubyte resulty @Y, bool carry @Pc) {
        %asm {{
            stx  P8ZP_SCRATCH_REG
            ldx  prog8_lib.orig_stackpointer
            txs
            php
            pha
            lda  P8ZP_SCRATCH_REG
            pha
            tya
            pha
            jsr  p8_sys_startup.cleanup_at_exit
            pla
            tay
            pla
            tax
            pla
            plp
            rts
        }}
    }

    private uword irq_handler

    ; The optimizer makes this a call, with a guard around it, if a handler cannot have its own.
    private sub enter_handler() -> bool {
        goto irq_handler
    }

    ; Runs irq_handler with the scratch bytes saved; Z is clear if it asks for the system's handler.
    private asmsub run_irq_handler() {
        %asm {{
            cld
            lda  P8ZP_SCRATCH_B1
            pha
            lda  P8ZP_SCRATCH_REG
            pha
            lda  P8ZP_SCRATCH_W1
            pha
            lda  P8ZP_SCRATCH_W1+1
            pha
            lda  P8ZP_SCRATCH_W2
            pha
            lda  P8ZP_SCRATCH_W2+1
            pha
            lda  P8ZP_SCRATCH_PTR
            pha
            lda  P8ZP_SCRATCH_PTR+1
            pha
            jsr  sys.enter_handler
            tax
            pla
            sta  P8ZP_SCRATCH_PTR+1
            pla
            sta  P8ZP_SCRATCH_PTR
            pla
            sta  P8ZP_SCRATCH_W2+1
            pla
            sta  P8ZP_SCRATCH_W2
            pla
            sta  P8ZP_SCRATCH_W1+1
            pla
            sta  P8ZP_SCRATCH_W1
            pla
            sta  P8ZP_SCRATCH_REG
            pla
            sta  P8ZP_SCRATCH_B1
            txa
            rts
        }}
    }
}
