; Switching tasks for `coroutines`. A task's entry in the list is the address at which it goes on.
%option no_symbol_prefixing, ignore_unused

coroutines {
    %option merge

    private ubyte task_stack        ; the stack pointer inside a `yield` that the task itself has called

    private sub prepare(ubyte task) {
    }

    ; Runs the active task until it yields (true) or returns (false).
    private asmsub resume() clobbers(X,Y) -> bool @A {
        %asm {{
            jsr  _enter
            lda  #0
            rts
_enter      tsx
            dex
            dex
            stx  coroutines.task_stack
            lda  coroutines.active_task
            asl  a
            tax
            lda  coroutines.tasklist,x
            sta  P8ZP_SCRATCH_PTR
            lda  coroutines.tasklist+1,x
            sta  P8ZP_SCRATCH_PTR+1
            lda  coroutines.userdatas,x
            ldy  coroutines.userdatas+1,x
            jmp  (P8ZP_SCRATCH_PTR)
        }}
    }

    ; Lets the other tasks run, and returns the running task's user data.
    sub yield() -> uword {
        %asm {{
            tsx
            cpx  coroutines.task_stack
            beq  +
            brk                     ; on the 6502 a task must call yield itself, with nothing pushed
+           lda  coroutines.active_task
            asl  a
            tax
            pla
            clc
            adc  #1
            tay
            pla
            adc  #0
            pha
            lda  coroutines.tasklist+1,x
            beq  +                  ; the task has killed itself
            pla
            pha
            sta  coroutines.tasklist+1,x
            tya
            sta  coroutines.tasklist,x
+           pla
            pla                     ; leave through the caller of resume
            pla
            lda  #1
            rts
        }}
    }
}
