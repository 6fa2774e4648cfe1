; targets: c64
; A variable that assembly uses as (name),y goes in the zero page, with or without a tag.
%import textio
%zeropage basicsafe

main {
    ubyte[] bytes = [5, 6, 7]
    uword @zp tagged
    uword plain

    sub start() {
        tagged = &bytes
        plain = &bytes + 1
        show(fetch())
        txt.nl()
    }

    asmsub fetch() clobbers(Y) -> ubyte @A {
        %asm {{
            ldy  #1
            lda  (p8v_tagged),y
            clc
            adc  (p8v_plain),y
            rts
        }}
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program, with the 6502's instruction set
