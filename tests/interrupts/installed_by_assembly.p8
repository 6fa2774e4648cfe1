; targets: c64
; Assembly installs a label of its own, which runs on into compiled code.
%import floats
%import referee

main {
    float @shared half = 0.5

    sub install() {
        %asm {{
            sei
            lda  #<tick
            sta  cbm.CINV
            lda  #>tick
            sta  cbm.CINV+1
            cli
            rts
tick        nop
        }}
        referee.expect(half * 6.0 == 3.0)
        referee.ran()
        %asm {{
            jmp  $ea31
        }}
    }

    sub start() {
        install()
        for uword n in 1 to 200
            referee.expect(((n as float) / half) as uword == 2 * n)
        referee.report()
    }
}
