; targets: virtual virtual32 c64 qemu68k
; A breakpoint is a mark for the debugger only.
%import textio
%zeropage basicsafe

main {
    sub start() {
        ubyte value = 4
        %breakpoint!
        value *= 3
        %breakpoint
        show(value)
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
