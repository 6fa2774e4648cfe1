; targets: c64
; `sed`, `cld`, `php` and `plp` switch the mode of the sums after them, and assembly runs in the mode of its place.
%import textio
%import bcd
%zeropage basicsafe
main {
    ubyte @shared a = $19
    ubyte @shared b = $03

    asmsub add(ubyte value @A) -> ubyte @A {
        %asm {{
            clc
            adc  #3
            rts
        }}
    }

    inline asmsub decimal() {
        %asm {{
            sed
        }}
    }

    sub show(ubyte value) {
        txt.print_ubhex(value, false)
        txt.spc()
    }

    sub start() {
        %asm {{
            sed
        }}
        show(a + b)
        show(add(a))
        %asm {{
            cld
        }}
        show(a + b)

        %asm {{
            lda  #$19
        }}
        bcd.setbcd()
        %asm {{
            clc
            adc  #3
            sta  cx16.r0L
        }}
        bcd.clearbcd()
        show(cx16.r0L)

        %asm {{
            php
        }}
        decimal()
        ubyte inside = a + b
        %asm {{
            plp
        }}
        show(inside)
        show(a + b)

        sys.irqsafe_set_irqd()
        bcd.setbcd()
        inside = a + b
        sys.irqsafe_clear_irqd()
        show(inside)
        show(a + b)
        show(add(a))

        bcd.setbcd()
        txt.print_ub(a * 4)
        bcd.clearbcd()
        txt.nl()
    }
}

; expected from: working through the program, with the 6502's instruction set
