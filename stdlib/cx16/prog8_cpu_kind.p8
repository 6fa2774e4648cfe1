; Telling a 65816 from a 65C02.
%option no_symbol_prefixing, ignore_unused

sys {
    %option merge

    ; Whether the CPU is a 65816.
    asmsub cpu_is_65816() -> bool @A {
        %asm {{
            lda  #0
            clc
            .byte  $e2, $01         ; SEP #1 on a 65816, and a NOP on a 65C02
            rol  a
            rts
        }}
    }
}
