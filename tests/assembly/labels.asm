; Scopes, and labels that are local, anonymous or without a colon.
first   ldx #3
-       dex
        bne -
        beq +
        bcc ++
-       nop
+       bpl --
+       bmi -
        jmp first
second: lda _value
        sta _value+1
        jmp third._value
_value  .word 0
third
_value  rts
        lda (+),y
        .virtual $80
+       .fill 2
        .endv
        lda (+)+1
        sta +,x
        lda #<(+)
        inc (+) + 1
+       lda #0
outer   .proc
inner   .block
deep    lda #1
        bne deep
        .bend
        jsr inner.deep
_mine   rts
        .pend
unused  .proc
        brk
        .pend
        jsr outer
        jsr outer.inner.deep
        lda #size(outer)
alias = outer.inner
        jmp alias.deep
        .block
first   jmp first
        .endblock
space   .namespace
value = 7
        .endn
        lda #space.value
        .weak
choice = 1
other = 2
        .endweak
choice = 3
        .byte choice, other
        lda later
        lda @w later
        lda @w later,x
        ldx later,y
        lda later,y
later = $42
target = *+1
        lda #0
        sta target
        bne *+4
        jmp *
        asl a
        asl
        blt +
        bge +
+       brk
        brk #3
