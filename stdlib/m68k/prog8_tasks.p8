; Switching tasks for `coroutines`. All tasks run on the one stack: `yield` moves the task's part of it, registers
; included, to the task's own store, and `resume` moves it back.
%option no_symbol_prefixing, ignore_unused

coroutines {
    %option merge

    private const uword STORE_SIZE = 192

    private pointer stores = memory("coroutines_stacks", MAX_TASKS * STORE_SIZE, 2)
    private pointer store           ; the active task's: the number of words kept, then those words
    private pointer entry
    private pointer stack_base

    private sub prepare(ubyte task) {
        pokew(stores + task * STORE_SIZE, 0)
    }

    ; Runs the active task until it yields (true) or returns (false).
    private sub resume() -> bool {
        store = stores + active_task * STORE_SIZE
        entry = tasklist[active_task]
        return enter()
    }

    ; Lets the other tasks run, and returns the running task's user data.
    sub yield() -> pointer {
        leave()
        return userdatas[active_task]
    }

    private asmsub enter() clobbers(D1,A0,A1) -> bool @D0 {
        %asm {{
            movem.l d2-d7/a2-a6,-(sp)
            move.l  sp,coroutines.stack_base
            move.l  coroutines.store,a0
            move.w  (a0)+,d0
            bne     .restore
            move.l  coroutines.entry,a0
            jsr     (a0)
            movem.l (sp)+,d2-d7/a2-a6
            moveq   #0,d0
            rts
.restore:   add.w   d0,a0
            add.w   d0,a0
.word:      move.w  -(a0),-(sp)
            subq.w  #1,d0
            bne     .word
            movem.l (sp)+,d2-d7/a2-a6
            rts
        }}
    }

    private asmsub leave() clobbers(D0,D1,A0,A1) {
        %asm {{
            movem.l d2-d7/a2-a6,-(sp)
            move.l  coroutines.stack_base,d0
            sub.l   sp,d0
            cmp.w   #coroutines.STORE_SIZE-2,d0
            bls     .fits
            illegal
.fits:      lsr.w   #1,d0
            move.l  coroutines.store,a0
            move.w  d0,(a0)+
.word:      move.w  (sp)+,(a0)+
            subq.w  #1,d0
            bne     .word
            movem.l (sp)+,d2-d7/a2-a6
            moveq   #1,d0
            rts
        }}
    }
}
