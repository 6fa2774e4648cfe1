; targets: c64
; Included assembly is reached through the label before it, and sees the program's names.
%import textio
%zeropage basicsafe

main {
    ubyte amount = 30

    sub start() {
        routine()
        show(amount)
        %asm {{
            jsr  p8b_main.add_twelve
        }}
        show(amount)
        txt.nl()
    }

routine:
    %asminclude "add_twelve.asm"

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
