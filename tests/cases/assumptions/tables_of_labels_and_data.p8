; targets: c64
; Labels, data and merged blocks keep their order, and data that only an offset reaches is kept.
%import textio
%zeropage basicsafe

main {
    sub start() {
        uword at = &table.first
        show(&table.last - &table.first)
        while at != &table.last {
            show(@(at))
            at++
        }
        show(call(&jumps + 3))
        show(call(&jumps))
        txt.nl()
    }

    sub one() -> uword {
        return 1001
    }

    sub two() -> uword {
        return 2002
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

table {
first:
    %asm {{
        .byte  1, 2
    }}
unused:
    %asm {{
        .byte  3
    }}
}

jumps {
    %jmptable (main.one, main.two)
}

table {
    %option merge
    %asm {{
        .byte  4
    }}
last:
}

; expected from: working through the program
