; The decoders of `compression` that the 6502 has in assembly. common/prog8_unpack.p8 and shared_compression.p8 spell
; out the formats in Prog8. Every copy goes upwards, so a match may overlap its own output, and the output may close in
; on the input from below.
%option no_symbol_prefixing, ignore_unused

compression {
    %option merge

    ; Unpacks the classic, first format of ZX0.
    asmsub decode_zx0(pointer compressed @R0, pointer target @R1) clobbers(A,X,Y) {
        %asm {{
_in     = P8ZP_SCRATCH_W1
_out    = P8ZP_SCRATCH_W2           ; the start of the output's page; Y is the place in it throughout
_from   = P8ZP_SCRATCH_PTR          ; `_out` less the distance of the last match; the two turn their pages together
_bits   = P8ZP_SCRATCH_B1           ; the unused bits of a byte, at the top, followed by a 1
_pages  = P8ZP_SCRATCH_REG          ; the high byte of a number

; A copy takes X bytes, where 0 means 256, and then `_pages` whole pages. It leaves both 0, which `_number` and
; the reads of `(_in,x)` rely on.
            lda  cx16.r0L
            sta  _in
            lda  cx16.r0H
            sta  _in+1
            ldy  cx16.r1L
            ldx  cx16.r1H
            stx  _out+1
            dex
            stx  _from+1
            ldx  #$ff               ; the first distance is 1
            stx  _from
            inx
            stx  _out
            stx  _pages
            lda  #$80
            sta  _bits

; Literals come first, and are followed by a match of either kind. After a match come literals or a new offset.
_literals   jsr  _number
            tax
            tya                     ; take Y off `_in` during the copy, so that it indexes the input too
            eor  #$ff
            adc  _in                ; the carry is set
            sta  _in
            bcs  +
            dec  _in+1
+           txa
            bne  _literal
_literal_page
            dec  _pages
_literal    lda  (_in),y
            sta  (_out),y
            iny
            bne  +
            inc  _in+1
            inc  _out+1
            inc  _from+1
+           dex
            bne  _literal
            lda  _pages
            bne  _literal_page
            tya
            clc
            adc  _in
            sta  _in
            bcc  +
            inc  _in+1
+           asl  _bits
            bcs  _new_offset

            jsr  _number            ; a match at the last distance
            tax
            bne  _match
_match_page dec  _pages
_match      lda  (_from),y
            sta  (_out),y
            iny
            beq  _turn_page
_match_on   dex
            bne  _match
            lda  _pages
            bne  _match_page
            asl  _bits
            bcc  _literals

; The offset is -128 times a number, plus the top seven bits of the next byte.
_new_offset jsr  _number
            eor  #$ff
            adc  #0                 ; the carry is set, so this negates
            beq  _return            ; 256 marks the end
            sec
            ror  a
            php                     ; the carry is bit 7 of the offset
            clc
            adc  _out+1
            sta  _from+1
            plp
            lda  (_in,x)
            ror  a                  ; the byte's lowest bit is the first stop bit of the length
            sta  _from
            inc  _in
            bne  +
            inc  _in+1
+           lda  #1
            bcs  +
            jsr  _digit
+           tax
            inx                     ; this length is stored less one
            bcs  _match             ; always

_turn_page  inc  _out+1
            inc  _from+1
            jmp  _match_on

; Reads a number into A and `_pages`, and sets the carry. Its leading 1 is implied, and a stop bit comes before each
; further digit and after the last. Stop bits fall on the first, third, fifth and seventh bit of a byte, and all other
; bits of the format between them, so only a stop bit can find `_bits` empty.
_number     lda  #1
            asl  _bits
            bcs  _stop
_digit      asl  _bits
            rol  a
            rol  _pages
            asl  _bits
            bcc  _digit
_stop       bne  _return
            pha                     ; that 1 was only the mark behind the bits
            lda  (_in,x)
            rol  a
            sta  _bits
            pla
            inc  _in
            bne  +
            inc  _in+1
+           bcc  _digit
_return     rts
        }}
    }

    ; Unpacks TSCrunch.
    asmsub decode_tscrunch(pointer compressed @R0, pointer target @R1) clobbers(A,X,Y) {
        %asm {{
            lda  cx16.r0L
            sta  P8ZP_SCRATCH_W1
            lda  cx16.r0H
            sta  P8ZP_SCRATCH_W1+1
            lda  cx16.r1L
            sta  P8ZP_SCRATCH_W2
            ldx  cx16.r1H
            ldy  #0
            lda  (P8ZP_SCRATCH_W1),y
            jmp  unpack_tscrunch
        }}
    }

    ; Unpacks TSCrunch's in-place format, which holds the address to unpack to.
    asmsub decode_tscrunch_inplace(pointer compressed @R0) clobbers(A,X,Y) {
        %asm {{
            lda  cx16.r0L
            sta  P8ZP_SCRATCH_W1
            lda  cx16.r0H
            sta  P8ZP_SCRATCH_W1+1
            ldy  #3
            lda  (P8ZP_SCRATCH_W1),y
            pha                     ; the byte that follows the tokens' output; the rest is in its place already
            ldy  #0
            lda  (P8ZP_SCRATCH_W1),y
            sta  P8ZP_SCRATCH_W2
            iny
            lda  (P8ZP_SCRATCH_W1),y
            tax
            iny
            lda  (P8ZP_SCRATCH_W1),y
            iny
            jsr  unpack_tscrunch
            pla
            iny
            sta  (P8ZP_SCRATCH_W2),y
            rts
        }}
    }

    ; Unpacks the tokens behind the header at P8ZP_SCRATCH_W1. The low byte of the target is in P8ZP_SCRATCH_W2, which
    ; ends up at the last byte written, with Y = 0.
    private asmsub unpack_tscrunch(ubyte zeros_less_one @A, ubyte target_page @X,
                                   ubyte header_less_one @Y) clobbers(A,X,Y) {
        %asm {{
_in     = P8ZP_SCRATCH_W1           ; at the token
_out    = P8ZP_SCRATCH_W2           ; at the last byte written, so that one index serves a literal and its copy
_from   = P8ZP_SCRATCH_PTR
_extra  = P8ZP_SCRATCH_B1           ; how many bytes of the input belong to a run, besides its token
_zeros  = P8ZP_SCRATCH_REG

            sta  _zeros
            dex                     ; a page back and 255 on is just before the target
            stx  _out+1
            sty  _extra
            ldx  #255
            bne  _advance

; %1nnnnnn1: n+1 times the next byte. With n = 0 it is as many zeros as the header says.
_run        bne  +
            ldx  _zeros
            dey
            beq  _fill
+           tax
            lda  (_in),y
_fill       sty  _extra
            inc  _out               ; counting from the run's first byte lets Y reach all of 256
            bne  +
            inc  _out+1
+           stx  _from
            ldy  _from
            iny
-           dey
            sta  (_out),y
            bne  -

; Moves the output on by X bytes, and the input by `_extra` and one.
_advance    txa
            clc
            adc  _out
            sta  _out
            lda  _extra
            bcc  _skip
_turn_page  inc  _out+1
            bcs  _skip              ; always

; Tokens from 128 up. Each kind of match gets to `_match` with Y at its last byte and its length less one in X.
_high       iny
            and  #$7f
            lsr  a
            bcs  _run
            lsr  a
            tax
            lda  (_in),y
            bcs  _near

; %1nnnnn00: a match at the negative offset in the next word, whose top bit is instead the m of its length 2n+m+1.
            adc  _out
            sta  _from
            iny
            lda  (_in),y
            ora  #$80
            adc  _out+1
            sta  _from+1
            lda  (_in),y
            asl  a
            txa
            rol  a
            tax
            bpl  _match             ; always

; 33 to 127: a match of two bytes, at a distance of 127 less the token. 32 marks the end.
_pair       beq  _return
            ldx  #1
            eor  #$7f

; %1nnnnn10: a match of n+1 bytes, at the distance in the next byte.
_near       eor  #$ff
            adc  _out               ; the carry is set
            sta  _from
            lda  _out+1
            sbc  #0
            sta  _from+1
_match      tya
            sec
            adc  _in
            sta  _in
            bcc  +
            inc  _in+1
            clc
+           ldy  #0
-           iny
            lda  (_from),y
            sta  (_out),y
            dex
            bpl  -
            tya
            adc  _out               ; the carry is still clear
            sta  _out
            bcc  _token
            inc  _out+1

_token      ldy  #0
            lda  (_in),y
            bmi  _high
            cmp  #32
            bcs  _pair

; 0 to 31: that many literal bytes.
            tax
            beq  _skip
-           iny
            lda  (_in),y
            sta  (_out),y
            dex
            bne  -
            tya
            adc  _out               ; the carry is clear
            sta  _out
            tya
            bcs  _turn_page

; Moves the input past the token and A more bytes.
_skip       sec
            adc  _in
            sta  _in
            bcc  _token
            inc  _in+1
            bcs  _token             ; always
_return     rts
        }}
    }
}
