; The NES's two pads.
%option no_symbol_prefixing, ignore_unused

pads {
    const ubyte A = $80
    const ubyte B = $40
    const ubyte SELECT = $20
    const ubyte START = $10
    const ubyte UP = $08
    const ubyte DOWN = $04
    const ubyte LEFT = $02
    const ubyte RIGHT = $01

    private ubyte[2] before
    private bool @contended shared

    ; The buttons of pad 0 or 1 that are down.
    asmsub read(ubyte pad @X) clobbers(Y) -> ubyte @A {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        return poll(pad)
    }

    private asmsub poll(ubyte pad @X) clobbers(Y) -> ubyte @A {
        %asm {{
            ldy  #1
            sty  nes.JOY1
            sty  P8ZP_SCRATCH_B1    ; this bit reaches the carry with the eighth button
            dey
            sty  nes.JOY1
-           lda  nes.JOY1,x
            and  #3                 ; bit 1 is a pad on the Famicom's expansion port
            cmp  #1
            rol  P8ZP_SCRATCH_B1
            bcc  -
            lda  P8ZP_SCRATCH_B1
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
