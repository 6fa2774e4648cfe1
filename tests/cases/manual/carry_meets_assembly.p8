; targets: c64
; The carry passes from Prog8 statements to assembly and back.
%import textio
%zeropage basicsafe

main {
    ubyte @shared bits = $81
    ubyte collected

    sub start() {
        repeat 2 {
            bits <<= 1
            %asm {{
                rol  p8v_collected
            }}
        }
        show(collected)
        for ubyte value in [9, 10] {
            at_least_ten(value)
            if_cs show(1) else show(0)
        }
        sys.set_carry()
        %asm {{
            lda  #5
            adc  #0
            sta  p8v_collected
        }}
        show(collected)
        %asm {{
            sec
        }}
        rol(collected)
        show(collected)
        txt.nl()
    }

    sub at_least_ten(ubyte value) {
        %asm {{
            cmp  #10
        }}
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program, with the 6502's instruction set
