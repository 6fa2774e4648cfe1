; Where a program goes when its stack would overflow: says so on the screen, and halts.
        ldx  #$ff
        txs
        jsr  $ffcc              ; CLRCHN, so that the text does not go into a file
        ldx  #0
-       lda  _text,x
_halt   beq  _halt
        jsr  $ffd2              ; CHROUT
        inx
        bne  -
_text   .null 13, "STACK OVERFLOW"
