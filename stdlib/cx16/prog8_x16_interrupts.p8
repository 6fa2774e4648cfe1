; Interrupts on the X16: one handler through `sys`, or one for each source through `cx16`.
%option no_symbol_prefixing, ignore_unused

prog8_interrupts {
    ; Bits of VERA_IEN and VERA_ISR
    const ubyte VSYNC = 1
    const ubyte LINE = 2
    const ubyte SPRCOL = 4
    const ubyte AFLOW = 8

    ; Bits of via1ier and via1ifr
    const ubyte TIMER1 = $40
    const ubyte ALL_OF_VIA = $7f

    ; A bit of via1acr
    const ubyte FREE_RUNNING = $40

    uword system_handler = cbm.CINV         ; as the program found it
}

sys {
    %option merge

    ; Calls `handler` at the end of every frame; it returns true to run the system's handler too.
    asmsub set_irq(uword handler @AY) clobbers(A) {
        irqsafe_set_irqd()
        irq_handler = handler
        cbm.CINV = &frame_interrupt
        cx16.VERA_IEN |= prog8_interrupts.VSYNC
        irqsafe_clear_irqd()
    }

    ; Calls `handler` on a raster line. The system's handler no longer runs, whatever `handler` returns.
    asmsub set_rasterirq(uword handler @AY, uword rasterpos @R0) clobbers(A) {
        irqsafe_set_irqd()
        irq_handler = handler
        cbm.CINV = &raster_interrupt
        cx16.VERA_IEN = prog8_interrupts.LINE
        set_rasterline(rasterpos)
        irqsafe_clear_irqd()
    }

    ; Changes the handler and the line of a raster interrupt that set_rasterirq has started.
    asmsub update_rasterirq(uword handler @AY, uword rasterpos @R0) clobbers(A) {
        irqsafe_set_irqd()
        irq_handler = handler
        set_rasterline(rasterpos)
        irqsafe_clear_irqd()
    }

    ; Sets the raster line of the raster interrupt.
    asmsub set_rasterline(uword line @AY) {
        %asm {{
            php
            sei
            sta  cx16.VERA_IRQLINE_L
            lda  cx16.VERA_IEN      ; its top bit is the line's ninth
            asl  a
            cpy  #1
            ror  a
            sta  cx16.VERA_IEN
            plp
            rts
        }}
    }

    ; Gives interrupts back to the system's handler, and leaves the first VIA's timer as the KERNAL has it.
    asmsub restore_irq() clobbers(A) {
        irqsafe_set_irqd()
        cbm.CINV = prog8_interrupts.system_handler
        cx16.VERA_IEN = cx16.VERA_IEN & $f0 | prog8_interrupts.VSYNC
        cx16.via1ier = prog8_interrupts.ALL_OF_VIA
        cx16.via1acr = cx16.via1acr & $3f | prog8_interrupts.FREE_RUNNING
        cx16.via1t1lw = $ffff
        irqsafe_clear_irqd()
    }

    ; Makes `dispatcher` the handler, and leaves it to acknowledge the sources. For cx16.enable_irq_handlers.
    sub set_irq_dispatcher(uword dispatcher) {
        irq_handler = dispatcher
        cbm.CINV = &any_interrupt
    }

    ; The handler may look at VERA_ISR, so the interrupt is acknowledged after it.
    private asmsub frame_interrupt() {
        %asm {{
            jsr  sys.run_irq_handler
            beq  +
            jmp  (prog8_interrupts.system_handler)
+           lda  #prog8_interrupts.VSYNC
            sta  cx16.VERA_ISR
            ply
            plx
            pla
            rti
        }}
    }

    ; The system's handler acknowledges the end of a frame, so one that is still pending must be served first.
    private asmsub any_interrupt() {
        %asm {{
            jsr  sys.run_irq_handler
            beq  _return
            lda  cx16.VERA_ISR
            and  cx16.VERA_IEN
            lsr  a
            bcc  +
            jsr  sys.run_irq_handler
+           jmp  (prog8_interrupts.system_handler)
_return     ply
            plx
            pla
            rti
        }}
    }

    private asmsub raster_interrupt() {
        %asm {{
            jsr  sys.run_irq_handler
            lda  #prog8_interrupts.LINE
            tsb  cx16.VERA_ISR
            ply
            plx
            pla
            rti
        }}
    }
}

cx16 {
    %option merge

    private uword vsync_handler, line_handler, sprcol_handler, aflow_handler, timer1_handler

    ; Disables all of VERA's interrupts.
    inline asmsub disable_irqs() clobbers(A) {
        %asm {{
            lda  #$0f
            trb  cx16.VERA_IEN
        }}
    }

    ; Sends each interrupt to the handler of its source, which is to be set afterwards. A handler returns true to run the
    ; system's handler too. The sources that it can disable are VERA's and the first VIA's.
    asmsub enable_irq_handlers(bool disable_all_irq_sources @Pc) clobbers(A,Y) {
        sys.irqsafe_set_irqd()
        if disable_all_irq_sources {
            disable_irqs()
            via1ier = prog8_interrupts.ALL_OF_VIA
        }
        setmsb(vsync_handler, 0)
        setmsb(line_handler, 0)
        setmsb(sprcol_handler, 0)
        setmsb(aflow_handler, 0)
        setmsb(timer1_handler, 0)
        sys.set_irq_dispatcher(&dispatch)
        sys.irqsafe_clear_irqd()
    }

    ; Gives interrupts back to the system's handler.
    asmsub disable_irq_handlers() {
        sys.restore_irq()
    }

    ; Sets the handler for the end of a frame, and enables that interrupt.
    asmsub set_vsync_irq_handler(uword address @AY) clobbers(A) {
        sys.irqsafe_set_irqd()
        vsync_handler = address
        VERA_IEN |= prog8_interrupts.VSYNC
        sys.irqsafe_clear_irqd()
    }

    ; Sets the handler for a raster line, and enables that interrupt.
    asmsub set_line_irq_handler(uword rasterline @R0, uword address @AY) clobbers(A,Y) {
        sys.irqsafe_set_irqd()
        line_handler = address
        sys.set_rasterline(rasterline)
        VERA_IEN |= prog8_interrupts.LINE
        sys.irqsafe_clear_irqd()
    }

    ; Sets the handler for sprite collisions, and enables that interrupt.
    asmsub set_sprcol_irq_handler(uword address @AY) clobbers(A) {
        sys.irqsafe_set_irqd()
        sprcol_handler = address
        VERA_IEN |= prog8_interrupts.SPRCOL
        sys.irqsafe_clear_irqd()
    }

    ; Sets the handler that refills the audio buffer to over a quarter, and enables that interrupt.
    asmsub set_aflow_irq_handler(uword address @AY) clobbers(A) {
        sys.irqsafe_set_irqd()
        aflow_handler = address
        VERA_IEN |= prog8_interrupts.AFLOW
        sys.irqsafe_clear_irqd()
    }

    ; Sets the handler for the timer that set_timer1 starts.
    asmsub set_timer1_irq_handler(uword address @AY) {
        sys.irqsafe_set_irqd()
        timer1_handler = address
        sys.irqsafe_clear_irqd()
    }

    ; Makes the first VIA interrupt after a number of cycles, once or again and again. A delay of 0 stops it.
    sub set_timer1(uword delay, bool keeprunning) {
        if delay == 0 {
            via1ier = prog8_interrupts.TIMER1
            return
        }
        via1acr = via1acr & $3f | (if keeprunning then prog8_interrupts.FREE_RUNNING else 0)
        via1t1l = lsb(delay)
        via1t1h = msb(delay)
        via1ier = $80 | prog8_interrupts.TIMER1
    }

    ; Goes to the handler of the most urgent source; the others interrupt again. A raster line lasts only 254 cycles.
    private asmsub dispatch() clobbers(X,Y) -> bool @A {
        %asm {{
            lda  cx16.VERA_ISR
            and  cx16.VERA_IEN
            bit  #prog8_interrupts.LINE
            beq  _timer
            lda  #prog8_interrupts.LINE
            sta  cx16.VERA_ISR
            lda  cx16.line_handler+1
            beq  _done
            jmp  (cx16.line_handler)
_timer      tax
            lda  cx16.via1ifr
            and  cx16.via1ier
            and  #prog8_interrupts.TIMER1
            beq  _frame
            sta  cx16.via1ifr
            lda  cx16.timer1_handler+1
            beq  _done
            jmp  (cx16.timer1_handler)
_frame      txa
            and  #prog8_interrupts.VSYNC
            beq  _collision
            sta  cx16.VERA_ISR
            ldx  cx16.vsync_handler+1
            beq  _done              ; with A true
            jmp  (cx16.vsync_handler)
_collision  txa
            and  #prog8_interrupts.SPRCOL
            beq  _audio
            sta  cx16.VERA_ISR
            lda  cx16.sprcol_handler+1
            beq  _done
            jmp  (cx16.sprcol_handler)
_audio      txa
            and  #prog8_interrupts.AFLOW
            beq  _done
            lda  cx16.aflow_handler+1
            beq  _done
            jmp  (cx16.aflow_handler)
_done       rts
        }}
    }
}
