; Waiting on the machines whose jiffy clock lies in zero page: the C64, C128 and PET.
%option no_symbol_prefixing, ignore_unused

sys {
    %option merge

    ; Waits for a number of sixtieths of a second; the system's interrupt handler must be running.
    asmsub wait(uword jiffies @AY) {
        %asm {{
            sta  P8ZP_SCRATCH_B1
_jiffy      lda  P8ZP_SCRATCH_B1
            bne  +
            dey
            cpy  #$ff
            beq  _done
+           dec  P8ZP_SCRATCH_B1
            lda  cbm.TIME_LO
-           cmp  cbm.TIME_LO
            beq  -
            bne  _jiffy             ; always
_done       rts
        }}
    }
}
