; targets: virtual cx16
; expected from: working through the program. The virtual registers of these machines lie in the zero page.
; A pointer that may be a variable's address may also be 0, and then reaches the zero page.
%import textio
%zeropage basicsafe
main {
    ubyte[256] buffer
    bool @shared use_buffer

    sub start() {
        uword base = 0
        if use_buffer
            base = &buffer
        cx16.r0L = 1
        base[lsb(&cx16.r0)] = 7
        txt.print_ub(cx16.r0L)

        base[lsb(&cx16.r0)] = 2
        cx16.r0L = 8
        txt.print_ub(base[lsb(&cx16.r0)])
    }
}
