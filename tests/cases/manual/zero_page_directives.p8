; targets: c64
; %zpallowed and %zpreserved narrow the zero page that variables get.
%import textio
%zeropage full
%zpallowed $40, $47
%zpreserved $40, $43

main {
    uword @requirezp first = 1
    uword @requirezp second = 2
    uword @nozp third = 3

    sub start() {
        show(min(&first, &second))
        show(max(&first, &second))
        show(&third > 255)
        show(first + second + third)
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
