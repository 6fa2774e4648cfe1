; targets: c64
; Labelled assembly after a sub's return is data, and code may change an instruction through its label.
%import textio
%zeropage basicsafe

main {
    sub start() {
        ubyte sum
        for ubyte i in 0 to 3
            sum += @(&table + i)
        show(sum)
        @(&main.constant.load + 1) = 77
        show(constant())
        txt.nl()
        return
    table:
        %asm {{
            .byte  1, 2
        }}
    more:
        %asm {{
            .byte  30, 40
        }}
    }

    sub constant() -> ubyte {
    load:
        %asm {{
            lda  #0
            rts
        }}
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
