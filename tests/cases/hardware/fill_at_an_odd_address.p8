; targets: virtual qemu68k
; Words and longs can be filled in at any address, on the 68000 too.
%import textio

main {
    sub start() {
        pointer @shared odd = memory("room", 12, 2) + 1
        sys.memsetw(odd, 2, $1234)
        sys.memsetl(odd + 4, 1, $56789abc)
        txt.print_uwhex(peekw(odd + 2), true)
        txt.spc()
        txt.print_l(peekl(odd + 4))
    }
}

; expected from: working through the program
