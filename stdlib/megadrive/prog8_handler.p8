; Lets the library put interrupts off while it is in the middle of using a chip.
%option no_symbol_prefixing, ignore_unused

prog8_handler {
    private uword status    ; as it was before the first hold
    private ubyte holds

    ; Each call must be followed by one of `release`.
    asmsub hold() clobbers(D0) {
        %asm {{
            move.w  sr,d0
            ori.w   #$0700,sr
            tst.b   prog8_handler.holds
            bne     .held
            move.w  d0,prog8_handler.status
.held:      addq.b  #1,prog8_handler.holds
            rts
        }}
    }

    asmsub release() {
        %asm {{
            subq.b  #1,prog8_handler.holds
            bne     .held
            move.w  prog8_handler.status,sr
.held:      rts
        }}
    }
}
