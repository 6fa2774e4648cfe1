; targets: virtual c64 qemu68k
; No store names `hook`, yet it comes to hold `walk`, so each call needs its own `own`.
%import textio
%zeropage basicsafe
main {
    pointer hook = &rest
    ubyte left = 3

    sub rest() { left = 0 }
    sub walk() reentrant {
        ubyte @shared own = left
        if left != 0 {
            left--
            void call(hook)
        }
        txt.print_ub(own)
    }
    sub start() {
        pointer other = &walk
        sys.memcopy(&other, &hook, sizeof(hook))
        walk()
        txt.nl()
    }
}

; expected from: working through the program
