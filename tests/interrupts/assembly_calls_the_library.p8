; targets: c64
; A handler in assembly makes a text with the library, and a sub that it calls afterwards reads that text.
%import conv
%import referee

main {
    asmsub handler() {
        %asm {{
            lda  #<54321
            ldy  #>54321
            jsr  conv.str_uw
            jsr  p8b_main.p8s_check
            jmp  $ea31
        }}
    }

    sub check() {
        referee.expect(conv.str2uword(conv.string_out) == 54321)
        referee.ran()
    }

    sub start() {
        sys.set_irqd()
        cbm.CINV = &handler
        sys.clear_irqd()
        for uword n in 1 to 300
            referee.expect(conv.str2uword(conv.str_uw(n)) == n)
        referee.report()
    }
}
