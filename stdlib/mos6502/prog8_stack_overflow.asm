; Where a program goes when its stack would overflow: says so on the console port, if there is one, and halts.
        sei
        .weak
PROG8_CONSOLE_PORT = -1
        .endweak
        .if PROG8_CONSOLE_PORT >= 0
        ldx  #0
-       lda  _text,x
        beq  _halt
        sta  PROG8_CONSOLE_PORT
        inx
        bne  -
_text   .null 10, "stack overflow", 10
        .endif
_halt   jmp  _halt
