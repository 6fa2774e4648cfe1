; targets: c64
; Assembly reads and writes variables that are not @shared, at block level and in other subs.
%import textio
%zeropage basicsafe

main {
    ubyte level = 3
    uword[] table = [100, 200, 300]

    sub start() {
        level = 10
        table[1] = 1000
        bump()
        show(level)
        show(table[1])
        level = 20
        bump()
        level += 1
        show(level)
        show(worker())
        txt.nl()
    }

    sub worker() -> ubyte {
        ubyte local = 40
        double_local()
        return local + 1
    }

    asmsub bump() {
        %asm {{
            inc  p8v_level
            inc  p8b_main.p8v_table_msb+1
            rts
        }}
    }

    asmsub double_local() {
        %asm {{
            asl  p8b_main.p8s_worker.p8v_local
            rts
        }}
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program, with the 6502's instruction set
