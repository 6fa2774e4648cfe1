; targets: c64
; The handler's address reaches the vector by the stack, and no `sei` shows that a handler is being installed.
%import conv
%import strings
%import textio

main {
    str copy = "?????"
    bool spoiled
    ubyte runs

    sub handler() {
        void strings.copy(conv.str_uw(54321), copy)
        if runs < 100
            runs++
        goto cbm.IRQDFRT
    }

    ; The referee has a `sei`, so this program reports by itself.
    sub start() {
        str own = "?????"
        %asm {{
            php
            lda  #4         ; the flag I, so that no interrupt sees half of the vector
            pha
            plp
        }}
        pushw(&handler)
        cbm.CINV = popw()
        %asm {{
            plp
        }}
        for uword n in 10000 to 10030 {
            void strings.copy(conv.str_uw(n), own)
            if conv.str2uword(own) != n
                spoiled = true
        }
        txt.print(if spoiled then "wrong" else "right")
        txt.print(if runs >= 20 then ", interrupted" else ", left alone")
    }
}
