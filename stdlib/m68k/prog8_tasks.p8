; Switching tasks for `coroutines`. All tasks run on the one stack: `yield` moves the task's part of it, registers
; included, to the task's own store, and `resume` moves it back. The compiler sizes the stores.
%option no_symbol_prefixing, ignore_unused

coroutines {
    %option merge

    private pointer store           ; the active task's: the number of words kept, then those words
    private pointer entry
    private pointer stack_base      ; 0 if no task runs

    private asmsub store_of(ubyte task @D0) clobbers(D0) -> pointer @A0 {
        %asm {{
            and.w   #$ff,d0
            mulu    #prog8_task_bytes,d0
            lea     prog8_task_stores,a0
            add.l   d0,a0
            rts
        }}
    }

    private sub prepare(ubyte task) {
        pokew(store_of(task), 0)
    }

    ; Runs the active task until it yields (true) or returns (false).
    private sub resume() -> bool {
        store = store_of(active_task)
        entry = tasklist[active_task]
        bool yielded = enter()
        stack_base = 0
        return yielded
    }

    ; Lets the other tasks run, and returns the running task's user data.
    sub yield() -> pointer {
        if stack_base != 0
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
            cmp.l   #prog8_task_bytes-2,d0
            bhi     prog8_stack_overflow
            lsr.w   #1,d0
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
