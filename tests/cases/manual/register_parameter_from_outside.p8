; targets: c64
; A parameter marked @R0 arrives there, also where it would otherwise come in the CPU's registers.
%import textio
main {
    sub start() {
        cx16.r0 = 1234
        cx16.r1L = 56
        %asm {{
            lda  #0
            ldy  #0
            jsr  p8b_main.p8s_show
            lda  #7
            sta  p8b_main.p8s_pair.p8v_first
            jsr  p8b_main.p8s_pair
        }}
    }
    sub show(uword value @R0) {
        txt.print_uw(value)
        txt.nl()
    }
    sub pair(ubyte first, ubyte second @R1) {
        txt.print_ub(first + second)
        txt.nl()
    }
}

; expected from: working through the program
