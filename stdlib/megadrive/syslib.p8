; The Sega Mega Drive: start-up, frames, and the registers of the pads, the Z80 and the sound chips.
%option no_symbol_prefixing, ignore_unused
%import prog8_cpu
%import prog8_vdp
%import prog8_handler

sega {
    &ubyte VERSION = $a10001
    &ubyte PAD1_DATA = $a10003
    &ubyte PAD2_DATA = $a10005
    &ubyte PAD1_CONTROL = $a10009
    &ubyte PAD2_CONTROL = $a1000b
    &uword Z80_BUS = $a11100
    &uword Z80_RESET = $a11200
    &ubyte YM_ADDRESS1 = $a04000
    &ubyte YM_DATA1 = $a04001
    &ubyte YM_ADDRESS2 = $a04002
    &ubyte YM_DATA2 = $a04003
    &ubyte PSG = $c00011
    ; VERSION cannot be written, so the console ignores what goes here; an emulator's script can watch it.
    &ubyte DEBUG_PORT = $a10001

    ; Counts the frames, and wraps around.
    uword frames

    ; For each channel of the PSG, 0 or the number of frames after which it is silenced.
    ubyte[4] tone_frames

    ; Null, or the table that sys.waitvsync next copies to the VDP, and its length in words.
    pointer sprite_table
    uword sprite_words

    ; Whether the console shows 50 frames a second, rather than 60.
    sub is_pal() -> bool {
        return VERSION & $40 != 0
    }
}

sys {
    const ubyte target = 21

    private pointer frame_handler
    private pointer line_handler
    private pointer frame_target
    private pointer line_target

    ; Waits for the next vertical blank, and shows the changes to the sprites in it.
    sub waitvsync() {
        await_frame()
        if sega.sprite_table != 0 {
            vdp.write(vdp.SPRITE_TABLE, sega.sprite_table, sega.sprite_words)
            sega.sprite_table = 0
        }
    }

    private asmsub await_frame() clobbers(D0) {
        %asm {{
            move.w  sega.frames,d0
.wait:      cmp.w   sega.frames,d0
            beq     .wait
            rts
        }}
    }

    ; Waits for a number of frames.
    sub wait(uword jiffies) {
        repeat jiffies
            waitvsync()
    }

    ; Calls `handler` at the start of each vertical blank.
    asmsub set_irq(pointer handler @A0) {
        if handler == 0 {
            frame_handler = 0
        } else {
            frame_target = handler
            frame_handler = &enter_frame
        }
    }

    ; Calls `handler` once every `lines` lines of the picture, 1 to 224.
    sub set_rasterirq(pointer handler, ubyte lines) {
        set_line_handler(handler)
        vdp.set_register(10, lines - 1)
        vdp.set_register(0, $14)
    }

    private sub set_line_handler(pointer handler) {
        if handler == 0 {
            line_handler = 0
        } else {
            line_target = handler
            line_handler = &enter_line
        }
    }

    ; The optimizer makes these calls, with a guard around them, if a handler cannot have its own.
    private sub enter_frame() {
        goto frame_target
    }

    private sub enter_line() {
        goto line_target
    }

    ; Stops calling both handlers.
    sub restore_irq() {
        vdp.set_register(0, $04)
        frame_handler = line_handler = 0
    }

    ; Ends the program: the CPU then waits, with the status in D0. Interrupts go on.
    asmsub exit(ubyte returnvalue @D0) {
        %asm {{
.wait:      stop    #$2000
            bra     .wait
        }}
    }

    ; The same as exit(0).
    sub poweroff_system() {
        exit(0)
    }

    ; Stops the program as an exception does, with the code in D0 and the message at A0 for a debugger.
    asmsub die(ubyte code @D0, str message @A0) {
        %asm {{
            jmp     p8_sys_startup.exception
        }}
    }

    ; Starts the program again, as the reset button does.
    asmsub reset_system() {
        %asm {{
            move.w  #$2700,sr
            jmp     prog8_entrypoint
        }}
    }
}

p8_sys_startup {
    ; Unlocks the VDP on a console that has TMSS, quiets it and the PSG, and prepares the pads.
    asmsub init_cartridge() {
        %asm {{
            move.b  sega.VERSION,d0
            and.b   #$0f,d0
            beq     .unlocked
            move.l  #$53454741,$a14000      ; "SEGA"
.unlocked:  tst.w   vdp.CONTROL             ; abandons a command that a reset cut in two
            move.l  #$80048104,vdp.CONTROL
            moveq   #-$61,d0                ; $9f silences channel 0
.silence:   move.b  d0,sega.PSG
            add.b   #$20,d0
            bcc     .silence
            moveq   #$40,d0
            move.b  d0,sega.PAD1_CONTROL
            move.b  d0,sega.PAD2_CONTROL
            move.b  d0,sega.PAD1_DATA
            move.b  d0,sega.PAD2_DATA
            lea     $ffffffe0,a0            ; the virtual registers
            moveq   #7,d0
.clear:     clr.l   (a0)+
            dbra    d0,.clear
            rts
        }}
    }

    ; Clears the tiles and the planes, sets the palettes and shows the picture. `%option no_sysinit` leaves this out,
    ; and the display off.
    sub init_system() {
        vdp.reset()
        vdp.fill(0, 0, $8000)
        vdp.scroll(vdp.PLANE_A, 0, 0)
        vdp.scroll(vdp.PLANE_B, 0, 0)
        ubyte index
        for index in 0 to 63
            vdp.set_color(index, if index & 15 == 1 then text_colors[index >> 4] else other_colors[index & 15])
        vdp.display_on()
        initialized = true
    }

    private bool initialized

    ; Color 1 of each palette: white, red, green and blue.
    private uword[4] text_colors = [$eee, $44e, $4e4, $e84]
    private uword[16] other_colors = [
        $000, $eee, $00e, $0e0, $e00, $0ee, $e0e, $ee0, $444, $888, $008, $080, $800, $08e, $808, $880]

    ; Starts the frame interrupt.
    sub init_system_phase2() {
        if not initialized
            vdp.reset()
        sys.clear_irqd()
    }

    ; Runs when `start` returns.
    sub cleanup_at_exit() {
        sys.exit(0)
    }

    ; An address error, an illegal instruction or any other exception turns the screen red, and stops.
    asmsub exception() {
        %asm {{
            move.w  #$2700,sr
            tst.w   vdp.CONTROL
            move.l  #$c0000000,vdp.CONTROL
            move.w  #$000e,vdp.DATA
            bra     *
        }}
    }

    ; Where the CPU's vector for interrupts of level 4 points.
    asmsub irq4() {
        %asm {{
            tst.l   sys.line_handler
            beq     .done
            movem.l d0-d7/a0-a6,-(sp)
            move.l  sys.line_handler,a0
            jsr     (a0)
            movem.l (sp)+,d0-d7/a0-a6
.done:      rte
        }}
    }

    ; Where the CPU's vector for interrupts of level 6 points.
    asmsub irq6() {
        %asm {{
            movem.l d0-d7/a0-a6,-(sp)
            addq.w  #1,sega.frames
            lea     sega.tone_frames,a0
            moveq   #-$61,d0
.channel:   tst.b   (a0)+
            beq     .next
            subq.b  #1,-1(a0)
            bne     .next
            move.b  d0,sega.PSG
.next:      add.b   #$20,d0
            bcc     .channel
            move.l  sys.frame_handler,d0
            beq     .done
            move.l  d0,a0
            jsr     (a0)
.done:      movem.l (sp)+,d0-d7/a0-a6
            rte
        }}
    }
}
