; What every built-in 6502 machine has in `sys`.
%option no_symbol_prefixing, ignore_unused
%import shared_sys_functions

sys {
    %option merge

    ; Pushes an address so that the next RTS jumps to it.
    inline asmsub push_returnaddress(uword address @XY) {
        %asm {{
            txa
            bne  +
            dey
+           dex
            tya
            pha
            txa
            pha
        }}
    }

    ; The address less one, with its bytes exchanged: push A and then X, and RTS jumps to the address.
    asmsub get_as_returnaddress(uword address @XY) -> uword @AX {
        %asm {{
            txa
            bne  +
            dey
+           dex
            tya
            rts
        }}
    }

    ; Whether the CPU is a 65816.
    sub cpu_is_65816() -> bool {
        %asm {{
            sed
            clc
            lda  #$99
            adc  #1
            cld
            clc
            bmi  +                  ; only the NMOS 6502 sets N from the binary sum
            .byte  $e2, $01         ; SEP #1 on a 65816, and a NOP on a 65C02
+           lda  #0
            rol  a
            rts
        }}
    }
}
