; Hands a failed check or assertion to poly8 through QEMU's console: a mark, three longs, and the top of the stack,
; in which poly8 finds the call trace.
%option no_symbol_prefixing, ignore_unused

prog8_check {
    long @shared failed_line      ; keeps the calls for different lines from being merged

    sub fail(ubyte cause, pointer file, long line, long first, long second) {
        failed_line = line
        stop(cause, first, second)
    }

    asmsub stop(long kind @D0, long left @D1, long right @D2) {
        %asm {{
            movem.l d0-d2,-(sp)
            move.l  #$65636b3a,-(sp)    ; "eck:"
            move.l  #$04046368,-(sp)    ; 4, 4, "ch"
            move.l  sp,a0
            move.w  #2047,d1
            moveq   #0,d0
_send:      move.b  (a0)+,d0
            move.l  d0,$ff008000
            dbra    d1,_send
            move.l  #2,$ff009004        ; halts the board
_wait:      bra     _wait
        }}
    }
}
