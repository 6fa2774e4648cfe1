; Where a program goes when its stack would overflow: says so on the console, and halts the board.
        lea     .text(pc),a0
        moveq   #0,d0
.print: move.b  (a0)+,d0
        beq     p8_sys_startup.cleanup_at_exit
        move.l  d0,$ff008000
        bra     .print
.text:  dc.b    10,"stack overflow",10,0
