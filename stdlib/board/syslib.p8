; A 6502 board of which only the memory map is known.
%option no_symbol_prefixing, ignore_unused
%import prog8_rom

sys {
    const ubyte target = 6

    private uword irq_handler
    private uword nmi_handler
    private uword irq_target
    private uword nmi_target

    ; The optimizer makes these calls, with a guard around them, if a handler cannot have its own.
    private sub enter_irq() {
        goto irq_target
    }

    private sub enter_nmi() {
        goto nmi_target
    }

    ; Calls `handler` for each IRQ, and enables interrupts. It must tell the device to stop asking.
    sub set_irq(uword handler) {
        set_irqd()
        irq_target = handler
        irq_handler = if handler == 0 then 0 else &enter_irq
        clear_irqd()
    }

    ; Disables interrupts, and forgets the handler.
    sub restore_irq() {
        set_irqd()
        irq_handler = 0
    }

    ; Calls `handler` for each NMI; 0 ignores them again.
    sub set_nmi(uword handler) {
        setmsb(nmi_handler, 0)
        if handler == 0
            return
        nmi_target = handler
        setlsb(nmi_handler, lsb(&enter_nmi))
        setmsb(nmi_handler, msb(&enter_nmi))
    }
}

p8_sys_startup {
    asmsub irq() {
        %asm {{
            pha
            txa
            pha
            ldx  sys.irq_handler
            lda  sys.irq_handler+1
            jmp  p8_sys_startup.run_handler
        }}
    }

    ; Where the CPU's NMI vector points.
    asmsub nmi() {
        %asm {{
            pha
            txa
            pha
            ldx  sys.nmi_handler
            lda  sys.nmi_handler+1
            jmp  p8_sys_startup.run_handler
        }}
    }

    ; Ends an interrupt that has pushed A and X, by way of the handler at XA if there is one. The scratch bytes are
    ; kept on the stack, because an NMI may interrupt an IRQ.
    private asmsub run_handler() {
        %asm {{
            beq  _done
            cld
            pha
            tya
            pha
            .for scratch in [P8ZP_SCRATCH_B1, P8ZP_SCRATCH_REG, P8ZP_SCRATCH_W1, P8ZP_SCRATCH_W1+1, P8ZP_SCRATCH_W2, P8ZP_SCRATCH_W2+1, P8ZP_SCRATCH_PTR, P8ZP_SCRATCH_PTR+1]
            lda  scratch
            pha
            .next
            stx  P8ZP_SCRATCH_PTR
            tsx
            lda  $010a,x
            sta  P8ZP_SCRATCH_PTR+1
            jsr  _handler
            .for scratch in [P8ZP_SCRATCH_PTR+1, P8ZP_SCRATCH_PTR, P8ZP_SCRATCH_W2+1, P8ZP_SCRATCH_W2, P8ZP_SCRATCH_W1+1, P8ZP_SCRATCH_W1, P8ZP_SCRATCH_REG, P8ZP_SCRATCH_B1]
            pla
            sta  scratch
            .next
            pla
            tay
            pla
_done       pla
            tax
            pla
            rti
_handler    jmp  (P8ZP_SCRATCH_PTR)
        }}
    }
}
