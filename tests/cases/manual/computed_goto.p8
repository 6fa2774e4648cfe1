; targets: virtual virtual32 c64 qemu68k
; goto takes the address of a label or a sub from a variable or a table.
%import textio
%zeropage basicsafe

main {
    sub start() {
        pointer @shared target = &second
        goto target
    first:
        show(1)
        leave(1)
        leave(0)
        txt.nl()
        return
    second:
        show(2)
        target = &first
        goto target
    }

    sub leave(ubyte which) {
        pointer[] exits = [&left, &right]
        goto exits[which]
    }

    sub left() {
        show(10)
    }

    sub right() {
        show(20)
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
