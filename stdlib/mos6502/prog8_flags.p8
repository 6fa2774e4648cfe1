; The status flags of the 6502, and the program's extent.
%option no_symbol_prefixing, ignore_unused

sys {
    %option merge

    ; Sets the carry flag.
    inline asmsub set_carry() {
        %asm {{
            sec
        }}
    }

    ; Clears the carry flag.
    inline asmsub clear_carry() {
        %asm {{
            clc
        }}
    }

    ; The status flags, laid out as on the 6502.
    inline asmsub read_flags() -> ubyte @A {
        %asm {{
            php
            pla
        }}
    }

    ; Disables interrupts.
    inline asmsub set_irqd() {
        %asm {{
            sei
        }}
    }

    ; Enables interrupts.
    inline asmsub clear_irqd() {
        %asm {{
            cli
        }}
    }

    ; Pushes the flags and disables interrupts; pair it with irqsafe_clear_irqd in the same sub.
    inline asmsub irqsafe_set_irqd() {
        %asm {{
            php
            sei
        }}
    }

    ; Restores the flags that irqsafe_set_irqd pushed.
    inline asmsub irqsafe_clear_irqd() {
        %asm {{
            plp
        }}
    }

    ; The first address of the program.
    inline asmsub progstart() -> uword @AY {
        %asm {{
            lda  #<prog8_program_start
            ldy  #>prog8_program_start
        }}
    }

    ; The first address after the program, its variables and its memory slabs.
    inline asmsub progend() -> uword @AY {
        %asm {{
            lda  #<prog8_program_end
            ldy  #>prog8_program_end
        }}
    }
}
