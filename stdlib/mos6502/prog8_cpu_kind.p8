; Telling a 65816 from a 6502 or a 65C02.
%option no_symbol_prefixing, ignore_unused

sys {
    %option merge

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
