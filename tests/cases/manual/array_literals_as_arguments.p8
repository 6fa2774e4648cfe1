; targets: virtual virtual32 c64 qemu68k
; A literal that is passed is never split; strings are joined and repeated while compiling.
%import textio
%zeropage basicsafe

main {
    str rule = "=-" * 3 + "="
    ubyte[] steps = 20 downto 10 step -3

    sub start() {
        second_word([1111, 2222, 3333])
        second_byte([4, 5])
        show(len(rule))
        show(sizeof(rule))
        show(len(steps))
        show(steps[-1])
        txt.spc()
        txt.print(rule)
        txt.nl()
    }

    sub second_word(pointer words) {
        show(peekw(words + 2))
    }

    sub second_byte(ubyte[] bytes) {
        show(bytes[1])
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
