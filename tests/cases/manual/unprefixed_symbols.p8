; targets: c64
; no_symbol_prefixing lets assembly use the program's own spelling; enum members and constants have names too.
%import textio
%zeropage basicsafe

main {
    enum Colour { RED = 2, GREEN }
    const uword LIMIT = 513

    sub start() {
        %asm {{
            lda  #p8c_Colour_GREEN
            sta  plain.amount
            lda  #>p8c_LIMIT
            jsr  plain.add
        }}
        show(plain.amount)
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

plain {
    %option no_symbol_prefixing
    ubyte amount

    sub add(ubyte more) {
        amount += more * 10
    }
}

; expected from: working through the program
