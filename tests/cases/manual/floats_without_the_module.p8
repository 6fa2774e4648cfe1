; targets: virtual virtual32 c64 qemu68k
; enable_floats alone gives the arithmetic.
%import textio
%zeropage basicsafe
%option enable_floats

main {
    sub start() {
        float @shared price = 2.5
        show(price * 9 - sqrt(price * 10))
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
