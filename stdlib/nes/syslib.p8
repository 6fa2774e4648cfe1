; The Nintendo Entertainment System: start-up, frames, and the registers of the APU and the pads.
%option no_symbol_prefixing, ignore_unused
%import prog8_rom
%import prog8_ppu
%import prog8_handler

apu {
    &ubyte PULSE1_CONTROL = $4000
    &ubyte PULSE1_SWEEP = $4001
    &ubyte PULSE1_LOW = $4002
    &ubyte PULSE1_HIGH = $4003
    &ubyte PULSE2_CONTROL = $4004
    &ubyte PULSE2_SWEEP = $4005
    &ubyte PULSE2_LOW = $4006
    &ubyte PULSE2_HIGH = $4007
    &ubyte TRIANGLE_CONTROL = $4008
    &ubyte TRIANGLE_LOW = $400a
    &ubyte TRIANGLE_HIGH = $400b
    &ubyte NOISE_CONTROL = $400c
    &ubyte NOISE_PERIOD = $400e
    &ubyte NOISE_LENGTH = $400f
    &ubyte DMC_CONTROL = $4010
    &ubyte DMC_LEVEL = $4011
    &ubyte DMC_ADDRESS = $4012
    &ubyte DMC_LENGTH = $4013
    &ubyte STATUS = $4015
    &ubyte FRAME_COUNTER = $4017
}

nes {
    &ubyte JOY1 = $4016
    &ubyte JOY2 = $4017
    ; The console ignores what is written here; poly8's simulator prints it.
    &ubyte DEBUG_PORT = $4018

    ; Counts the frames, and wraps around.
    ubyte frames
}

sys {
    const ubyte target = 20

    ; Waits until the next vertical blank has shown the sprites and the queued changes.
    asmsub waitvsync() clobbers(A) {
        %asm {{
            lda  nes.frames
-           cmp  nes.frames
            beq  -
            rts
        }}
    }

    ; Waits for a number of frames.
    sub wait(uword jiffies) {
        repeat jiffies
            waitvsync()
    }

    ; Calls `handler` in each frame, after the screen has been brought up to date.
    sub set_irq(uword handler) {
        restore_irq()
        prog8_handler.handler = handler
        prog8_handler.entry = &prog8_handler.enter
        setlsb(prog8_handler.routine, lsb(&prog8_handler.interrupt))
        setmsb(prog8_handler.routine, msb(&prog8_handler.interrupt))
    }

    ; Stops calling the handler.
    sub restore_irq() {
        setmsb(prog8_handler.routine, 0)
    }
}

p8_sys_startup {
    ; Quiets the chips, and clears RAM while the PPU warms up. Only this routine's return address is kept.
    asmsub init_cartridge() {
        %asm {{
            ldx  #0
            stx  ppu.CTRL
            stx  ppu.MASK
            stx  apu.DMC_CONTROL
            stx  apu.STATUS
            lda  #$40
            sta  apu.FRAME_COUNTER
            bit  ppu.STATUS
-           bit  ppu.STATUS
            bpl  -
_clear      lda  #$ff               ; below the screen
            sta  $0200,x
            lda  #0
            sta  $00,x
            .for page in range($0300, $0800, $0100)
            sta  page,x
            .next
            cpx  #$fe
            bcs  +
            sta  $0100,x
+           inx
            bne  _clear
-           bit  ppu.STATUS
            bpl  -
            rts
        }}
    }

    ; Clears the tiles and the screen, sets a palette and shows the picture. `%option no_sysinit` leaves this out.
    sub init_system() {
        ppu.fill(0, 0, $3000)
        ubyte index
        for index in 0 to 31
            ppu.set_color(index, default_colors[index & 15])
        ppu.mask = ppu.SHOW_ALL
        ppu.showing = true
    }

    ; White on black first, then red, green and blue.
    private ubyte[16] default_colors = [$0f, $30, $10, $00, $0f, $16, $27, $30, $0f, $1a, $2a, $30, $0f, $12, $21, $30]

    ; Starts the frame interrupt.
    sub init_system_phase2() {
        apu.STATUS = $0f
        ppu.control = ppu.FRAME_INTERRUPT | ppu.SPRITES_FROM_SECOND_TABLE
        ppu.CTRL = ppu.control
    }

    ; Where the CPU's NMI vector points; it runs at every frame.
    asmsub nmi() {
        %asm {{
            pha
            txa
            pha
            tya
            pha
            jsr  ppu.update
            inc  nes.frames
            lda  prog8_handler.routine+1
            beq  +
            jsr  _routine
+           pla
            tay
            pla
            tax
            pla
            rti
_routine    pha                     ; jumps as jmp (routine) would, but also across a page
            lda  prog8_handler.routine
            pha
            php
            rti
        }}
    }
}
