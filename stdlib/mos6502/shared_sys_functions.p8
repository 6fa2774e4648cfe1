; The part of `sys` that needs only a 6502. The syslib of a custom machine imports it by this name.
%option no_symbol_prefixing, ignore_unused
%import prog8_flags
%import prog8_memory

sys {
    %option merge

    private ubyte[8] @scratch saved_scratch

    ; Stops the program with a BRK, for a monitor to show the code in A and the message at XY.
    asmsub die(ubyte code @A, str message @XY) {
        %asm {{
-           brk
            nop
            jmp  -
        }}
    }

    ; Saves the P8ZP_SCRATCH bytes, for an interrupt handler that changes them.
    asmsub save_prog8_internals() {
        %asm {{
            lda  P8ZP_SCRATCH_B1
            sta  sys.saved_scratch
            lda  P8ZP_SCRATCH_REG
            sta  sys.saved_scratch+1
            lda  P8ZP_SCRATCH_W1
            sta  sys.saved_scratch+2
            lda  P8ZP_SCRATCH_W1+1
            sta  sys.saved_scratch+3
            lda  P8ZP_SCRATCH_W2
            sta  sys.saved_scratch+4
            lda  P8ZP_SCRATCH_W2+1
            sta  sys.saved_scratch+5
            lda  P8ZP_SCRATCH_PTR
            sta  sys.saved_scratch+6
            lda  P8ZP_SCRATCH_PTR+1
            sta  sys.saved_scratch+7
            rts
        }}
    }

    ; Restores what save_prog8_internals saved.
    asmsub restore_prog8_internals() {
        %asm {{
            lda  sys.saved_scratch
            sta  P8ZP_SCRATCH_B1
            lda  sys.saved_scratch+1
            sta  P8ZP_SCRATCH_REG
            lda  sys.saved_scratch+2
            sta  P8ZP_SCRATCH_W1
            lda  sys.saved_scratch+3
            sta  P8ZP_SCRATCH_W1+1
            lda  sys.saved_scratch+4
            sta  P8ZP_SCRATCH_W2
            lda  sys.saved_scratch+5
            sta  P8ZP_SCRATCH_W2+1
            lda  sys.saved_scratch+6
            sta  P8ZP_SCRATCH_PTR
            lda  sys.saved_scratch+7
            sta  P8ZP_SCRATCH_PTR+1
            rts
        }}
    }
}
