; What every built-in 6502 machine has in `sys`.
%option no_symbol_prefixing, ignore_unused
%import prog8_cpu_kind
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
}
