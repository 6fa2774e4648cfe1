; Calling a program's routine from the library, with values in registers.
%option no_symbol_prefixing, ignore_unused

prog8_callback {
    ; Gives a byte to a routine, in A.
    asmsub give(uword routine @XY, ubyte value @A) clobbers(A,X,Y) {
        %asm {{
            stx  P8ZP_SCRATCH_PTR
            sty  P8ZP_SCRATCH_PTR+1
            jmp  (P8ZP_SCRATCH_PTR)
        }}
    }

    ; The byte that a routine returns in A.
    asmsub take(uword routine @XY) clobbers(X,Y) -> ubyte @A {
        %asm {{
            jmp  prog8_callback.give
        }}
    }

    ; Whether a routine finds two values in order. It gets them in cx16.r0 and r1, and answers with the carry.
    asmsub in_order(uword routine @XY, uword first @R0, uword second @R1) clobbers(A,X,Y) -> bool @Pc {
        %asm {{
            jmp  prog8_callback.give
        }}
    }
}
