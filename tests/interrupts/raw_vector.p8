; targets: c64
; A sub in the KERNAL's vector, which no dispatcher of the library's surrounds, and which goes on in another sub.
%import conv
%import strings
%import referee

main {
    str copy = "?????"

    sub handler() {
        void strings.copy(conv.str_uw(54321), copy)
        goto finish
    }

    sub finish() {
        referee.expect(strings.compare(copy, "54321") == 0 and conv.str2uword(copy) == 54321)
        referee.ran()
        goto cbm.IRQDFRT
    }

    sub start() {
        str own = "?????"
        sys.set_irqd()
        cbm.CINV = &handler
        sys.clear_irqd()
        for uword n in 10000 to 10030 {
            void strings.copy(conv.str_uw(n), own)
            referee.expect(conv.str2uword(own) == n and cx16.r15 == 5)
        }
        referee.report()
    }
}
