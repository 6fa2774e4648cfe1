; Switching tasks for `coroutines`. All tasks run on the one stack. A task's entry in the list is the address at which
; it goes on. What else it has on the stack as it yields waits in prog8_task_stores, which the compiler sizes: a row
; with each task's number of bytes, and then a row for each of those bytes.
%option no_symbol_prefixing, ignore_unused

coroutines {
    %option merge

    private ubyte task_stack        ; the stack pointer as the running task began, or 0 if none runs

    private asmsub prepare(ubyte task @Y) clobbers(A) {
        %asm {{
            .if prog8_task_count > 0
            cpy  #prog8_task_count
            bcs  +
            lda  #0
            sta  prog8_task_stores,y
            .endif
+           rts
        }}
    }

    ; Runs the active task until it yields (true) or returns (false).
    private asmsub resume() clobbers(X,Y) -> bool @A {
        %asm {{
            jsr  _enter
            lda  #0
            sta  coroutines.task_stack
            rts
_enter      tsx
            stx  coroutines.task_stack
            .if prog8_task_count > 0
            ldy  coroutines.active_task
            cpy  #prog8_task_count
            bcs  _restored
            ldx  prog8_task_stores,y
            beq  _restored
            lda  #<prog8_task_stores
            sta  P8ZP_SCRATCH_PTR
            lda  #>prog8_task_stores
            sta  P8ZP_SCRATCH_PTR+1
_restore    lda  P8ZP_SCRATCH_PTR
            clc
            adc  #prog8_task_count
            sta  P8ZP_SCRATCH_PTR
            bcc  +
            inc  P8ZP_SCRATCH_PTR+1
+           lda  (P8ZP_SCRATCH_PTR),y
            pha
            dex
            bne  _restore
            .endif
_restored   ldx  coroutines.active_task
            lda  coroutines.tasklist_lsb,x
            sta  P8ZP_SCRATCH_PTR
            lda  coroutines.tasklist_msb,x
            sta  P8ZP_SCRATCH_PTR+1
            lda  coroutines.userdatas_lsb,x
            ldy  coroutines.userdatas_msb,x
            jmp  (P8ZP_SCRATCH_PTR)
        }}
    }

    ; Lets the other tasks run, and returns the running task's user data.
    sub yield() -> uword {
        %asm {{
            ldx  coroutines.active_task
            lda  coroutines.task_stack
            bne  +
            lda  coroutines.userdatas_lsb,x     ; outside a task there is nothing to suspend
            ldy  coroutines.userdatas_msb,x
            rts
+           lda  coroutines.tasklist_msb,x
            beq  _leave                     ; the task has killed itself
            pla
            clc
            adc  #1
            sta  coroutines.tasklist_lsb,x
            pla
            adc  #0
            sta  coroutines.tasklist_msb,x

            tsx
            stx  P8ZP_SCRATCH_REG
            lda  coroutines.task_stack
            sec
            sbc  P8ZP_SCRATCH_REG           ; the number of bytes to keep
            .if prog8_task_count > 0
            ldy  coroutines.active_task
            cpy  #prog8_task_count
            bcs  _no_store
            cmp  #prog8_task_bytes
            bcs  _no_store
            sta  prog8_task_stores,y
            lda  #<prog8_task_stores
            sta  P8ZP_SCRATCH_PTR
            lda  #>prog8_task_stores
            sta  P8ZP_SCRATCH_PTR+1
            ldx  coroutines.task_stack
_keep       cpx  P8ZP_SCRATCH_REG
            beq  _leave
            lda  P8ZP_SCRATCH_PTR
            clc
            adc  #prog8_task_count
            sta  P8ZP_SCRATCH_PTR
            bcc  +
            inc  P8ZP_SCRATCH_PTR+1
+           lda  $0100,x
            sta  (P8ZP_SCRATCH_PTR),y
            dex
            jmp  _keep
_no_store   cmp  #0
            .endif
            bne  prog8_stack_overflow

_leave      ldx  coroutines.task_stack      ; return to the caller of resume
            inx
            inx
            txs
            lda  #0
            sta  coroutines.task_stack
            lda  #1
            rts
        }}
    }
}
