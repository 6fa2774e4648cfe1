; targets: virtual virtual32 c64 qemu68k
; A nested sub reads its parent's variables and jumps to its labels; on ... goto takes labels and subs alike.
%import textio
%zeropage basicsafe

main {
    sub start() {
        outer()
        for ubyte choice in 0 to 3
            pick(choice)
        txt.nl()
    }

    sub outer() {
        ubyte count = 1
        inner()
        count += 10
    tail:
        show(count)

        sub inner() {
            count *= 4
            goto tail
        }
    }

    sub pick(ubyte choice) {
        on choice goto (first, other, second)
        show(0)
        return
    first:
        show(100)
    second:
        show(200)
    }

    sub other() {
        show(300)
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
