; targets: c64
; Subs whose addresses are stored at fixed places, or that an rti jumps to, leave their results as any other call does.
%import textio
%import conv
%zeropage basicsafe

main {
    &uword next = $0334
    extsub $c000 = hook() clobbers(A,X,Y)

    sub seven() {
        void conv.str_uw(777)
    }

    sub square() {
        cx16.r0 = 5
        cx16.r0 *= cx16.r0
        void conv.str_uw(888)
        goto done
    }

    sub done() {
        txt.spc()
    }

    sub slot(ubyte index, ubyte value) -> ubyte {
        ubyte[2] slots
        slots[index] = value
        slots[index] |= 0
        if index == 0
            dispatch()
        return slots[0] + slots[1]
    }

    sub plugin() {
        void slot(1, 5)
    }

    asmsub dispatch() {
        %asm {{
            jmp  ($0334)
        }}
    }

    asmsub by_rti() {
        %asm {{
            lda  #>p8b_main.p8s_square
            pha
            lda  #<p8b_main.p8s_square
            pha
            php
            rti
        }}
    }

    sub show() {
        txt.print(conv.string_out)
        txt.spc()
        txt.print_uw(cx16.r0)
        txt.nl()
        void conv.str_uw(111)
        cx16.r0 = 1
    }

    sub start() {
        void conv.str_uw(111)
        cx16.r0 = 1
        @($c000) = $4c
        pokew($c001, &seven)
        hook()
        show()
        next = &square
        dispatch()
        show()
        by_rti()
        show()
        next = &plugin
        txt.print_ub(slot(0, 1))
    }
}

; expected from: working through the program
