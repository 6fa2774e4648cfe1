; targets: c64
; Pointers work with no zero page at all.
%import textio
%zeropage dontuse

main {
    ubyte[] values = [3, 4, 5]
    ^^ubyte @shared at

    sub start() {
        at = &values
        repeat 3 {
            at^^ *= 2
            show(at^^)
            at++
        }
        show(&at > 255)
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
