; What every 68000 machine has in `sys`.
%option no_symbol_prefixing, ignore_unused
%import prog8_sys

sys {
    %option merge

    ; Disables interrupts.
    inline asmsub set_irqd() {
        %asm {{
            ori.w   #$0700,sr
        }}
    }

    ; Enables interrupts.
    inline asmsub clear_irqd() {
        %asm {{
            andi.w  #$f8ff,sr
        }}
    }

    ; Pushes the status register and disables interrupts; pair it with irqsafe_clear_irqd in the same sub.
    inline asmsub irqsafe_set_irqd() {
        %asm {{
            move.w  sr,-(sp)
            ori.w   #$0700,sr
        }}
    }

    ; Restores the status register that irqsafe_set_irqd pushed.
    inline asmsub irqsafe_clear_irqd() {
        %asm {{
            move.w  (sp)+,sr
        }}
    }

    ; Saves the compiler's scratch bytes, of which the 68000 has none.
    sub save_prog8_internals() {
    }

    ; Restores the compiler's scratch bytes, of which the 68000 has none.
    sub restore_prog8_internals() {
    }

    ; Whether the CPU is a 65816.
    sub cpu_is_65816() -> bool {
        return false
    }

    ; The version of the Amiga's operating system: 0, as this is no Amiga.
    asmsub exec_version() -> uword @D0 {
        return 0
    }
}
