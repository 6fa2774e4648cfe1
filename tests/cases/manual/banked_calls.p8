; targets: c64
; extsub @bank with a constant, a variable and a selector, and callfar; the routine reports the bank that it sees.
%import textio
%zeropage basicsafe

main {
    ubyte chosen
    const uword PROBE = $3000

    extsub @bank 5 PROBE = constant_bank(ubyte amount @Y) -> ubyte @A, ubyte @Y
    extsub @bank chosen PROBE = variable_bank(ubyte amount @Y) -> ubyte @A, ubyte @Y
    extsub @bank select PROBE = first_selected(ubyte amount @Y) -> ubyte @A, ubyte @Y
    extsub @bank select PROBE = second_selected(ubyte amount @Y) -> ubyte @A, ubyte @Y

    sub start() {
        sys.set_irqd()
        c64.banks(6)
        ubyte bank, amount = constant_bank(10)
        report(bank, amount)
        chosen = 7
        bank, amount = variable_bank(20)
        report(bank, amount)
        bank, amount = first_selected(30)
        report(bank, amount)
        bank, amount = second_selected(40)
        report(bank, amount)
        uword both = callfar(5, PROBE, $3200)
        report(lsb(both), msb(both))
        both = callfar2(7, PROBE, 0, 0, 60, true)
        report(lsb(both), msb(both))
        sys.clear_irqd()
    }

    sub select(ubyte call_site) -> ubyte {
        return 4 + call_site
    }

    sub report(ubyte bank, ubyte amount) {
        show(bank)
        show(amount)
        show(c64.getbanks())
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

probe $3000 {
    %option force_output
    %asm {{
        iny
        lda  $01
        and  #7
        rts
    }}
}

; expected from: working through the program
