; The Mega Drive's two pads. A pad with six buttons works as one with three.
%option no_symbol_prefixing, ignore_unused

pads {
    const ubyte UP = $01
    const ubyte DOWN = $02
    const ubyte LEFT = $04
    const ubyte RIGHT = $08
    const ubyte B = $10
    const ubyte C = $20
    const ubyte A = $40
    const ubyte START = $80

    private ubyte[2] before
    private bool @contended shared

    ; The buttons of pad 0 or 1 that are down.
    asmsub read(ubyte pad @D0) clobbers(D1,A0) -> ubyte @D0 {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        return poll(pad)
    }

    private asmsub poll(ubyte pad @D0) clobbers(D1,A0) -> ubyte @D0 {
        %asm {{
            lea     sega.PAD1_DATA,a0
            and.w   #1,d0
            add.w   d0,d0
            add.w   d0,a0
            move.b  #0,(a0)         ; asks for A and Start
            nop                     ; the pad needs a moment
            nop
            move.b  (a0),d1
            move.b  #$40,(a0)
            moveq   #$0f,d0
            and.b   d1,d0
            bne     .plain
            move.b  #0,(a0)         ; a pad with six buttons, asked a third time in a row, now shows the extra ones
            nop
            nop
            move.b  (a0),d1
            move.b  #$40,(a0)
.plain:     lsl.b   #2,d1
            and.b   #$c0,d1
            moveq   #$3f,d0
            and.b   (a0),d0
            or.b    d1,d0
            not.b   d0
            rts
        }}
    }

    ; The buttons of pad 0 or 1 that have gone down since the last call.
    sub pressed(ubyte pad) -> ubyte {
        ubyte now = read(pad)
        ubyte fresh = now & ~before[pad]
        before[pad] = now
        return fresh
    }
}
