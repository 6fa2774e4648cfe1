; targets: c64
; Assembly in an ordinary sub sees Prog8's registers, may return by itself, and may fill another sub's parameters.
%import textio
%zeropage basicsafe

main {
    ubyte seen
    uword wide

    sub start() {
        show(own_return(20))
        show(arrived(1000))
        show(both_bytes(50, 8))
        after_call()
        show(seen)
        after_assignment(6)
        show(seen)
        %asm {{
            lda  #1
            sta  p8s_sum.p8v_first
            lda  #20
            sta  p8s_sum.p8v_second
            lda  #<300
            sta  p8s_sum.p8v_third
            lda  #>300
            sta  p8s_sum.p8v_third+1
            jsr  p8s_sum
            sta  p8v_wide
            sty  p8v_wide+1
        }}
        show(wide)
        show(sum(2, 3, 4))
        txt.nl()
    }

    sub own_return(ubyte value) -> ubyte {
        value += 1
        %asm {{
            lda  p8v_value
            asl  a
            rts
        }}
    }

    sub arrived(uword value) -> uword {
        %asm {{
            iny
            rts
        }}
    }

    sub both_bytes(ubyte first, ubyte second) -> ubyte {
        %asm {{
            sty  P8ZP_SCRATCH_B1
            sec
            sbc  P8ZP_SCRATCH_B1
            rts
        }}
    }

    sub seventy() -> ubyte {
        return 70
    }

    sub after_call() {
        void seventy()
        %asm {{
            sta  p8v_seen
        }}
    }

    sub after_assignment(ubyte value) {
        cx16.r0L = value * 4 + 1
        %asm {{
            eor  #$80
            sta  p8v_seen
        }}
    }

    sub sum(ubyte first, ubyte second, uword third) -> uword {
        return third + second + first
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program, with the 6502's instruction set
