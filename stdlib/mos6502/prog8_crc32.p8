; The step of the CRC-32 in `math`. The lowest byte stays in A.
%option no_symbol_prefixing, ignore_unused

math {
    %option merge

    ; Adds a byte to the CRC-32.
    asmsub crc32_update(ubyte value @A) clobbers(A,X,Y) {
        %asm {{
            eor  cx16.r14L
            ldx  #8
_bit        lsr  cx16.r15H
            ror  cx16.r15L
            ror  cx16.r14H
            ror  a
            bcc  _next
            eor  #$20               ; the polynomial is $edb88320
            tay
            lda  #$83
            eor  cx16.r14H
            sta  cx16.r14H
            lda  #$b8
            eor  cx16.r15L
            sta  cx16.r15L
            lda  #$ed
            eor  cx16.r15H
            sta  cx16.r15H
            tya
_next       dex
            bne  _bit
            sta  cx16.r14L
            rts
        }}
    }
}
