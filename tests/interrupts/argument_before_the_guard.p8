; targets: c64 nes board
; The handler works out an argument before its guard begins, and must not put it in the shared sub's parameter yet.
%import conv
%import referee

main {
    ubyte turn
    long @shared base = 2000000000
    str name = "abcdefg"

    sub handler() -> bool {
        turn = (turn + 1) & 3
        long number = (turn as long) - base
        for ubyte letter in name {
        }
        void conv.str2long(conv.str_l(number))
        referee.ran()
        return false
    }
    asmsub entry() {
        %asm {{
            jmp  p8s_handler
        }}
    }

    sub start() {
        sys.set_irq(&entry)
        for uword n in 1 to 100
            referee.expect(conv.str2uword(conv.str_l(n)) == n)
        referee.report()
    }
}
