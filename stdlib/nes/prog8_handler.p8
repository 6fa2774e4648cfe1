; Calls the program's frame handler, and lets the library put that off while it is in the middle of using a chip.
%option no_symbol_prefixing, ignore_unused

prog8_handler {
    uword routine           ; 0, or `interrupt`
    uword handler
    uword entry             ; the address of `enter`, which only `interrupt` is to call
    private bool running
    private ubyte holds
    private ubyte due       ; the calls that have been put off

    ; The optimizer makes this a call, with a guard around it, if a handler cannot have its own.
    sub enter() {
        goto handler
    }

    ; Each call must be followed by one of `release`.
    sub hold() {
        holds++
    }

    asmsub release() clobbers(A,X,Y) {
        %asm {{
            dec  prog8_handler.holds
            bne  _done
            lda  prog8_handler.running
            bne  _done
-           lda  prog8_handler.due
            beq  _done
            dec  prog8_handler.due
            lda  prog8_handler.routine+1
            beq  -
            jsr  prog8_handler.interrupt
            jmp  -
_done       rts
        }}
    }

    ; A handler that takes longer than a frame is not entered again.
    asmsub interrupt() {
        %asm {{
            lda  prog8_handler.running
            bne  _done
            lda  prog8_handler.holds
            bne  _later
            inc  prog8_handler.running
            jsr  sys.save_prog8_internals
            lda  prog8_handler.entry
            sta  P8ZP_SCRATCH_PTR
            lda  prog8_handler.entry+1
            sta  P8ZP_SCRATCH_PTR+1
            jsr  _handler
            jsr  sys.restore_prog8_internals
            dec  prog8_handler.running
_done       rts
_later      inc  prog8_handler.due
            rts
_handler    jmp  (P8ZP_SCRATCH_PTR)
        }}
    }
}
