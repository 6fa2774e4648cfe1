; Printing text and numbers through `txt.chrout`, which a machine's textio supplies.
%option no_symbol_prefixing, ignore_unused
%import conv
%import prog8_print_basics

txt {
    %option merge

    ; Starts a new line.
    sub nl() {
        chrout('\n')
    }

    ; Prints a space.
    sub spc() {
        chrout(' ')
    }

    ; Prints "true" or "false".
    sub print_bool(bool value) {
        if value
            print("true")
        else
            print("false")
    }

    ; Prints a ubyte as three decimal digits.
    asmsub print_ub0(ubyte value @A) clobbers(A,X,Y) {
        if value < 100
            chrout('0')
        if value < 10
            chrout('0')
        print_ub(value)
    }

    ; Prints a byte in decimal.
    asmsub print_b(byte value @A) clobbers(A,X,Y) {
        if value < 0
            chrout('-')
        print_ub(abs(value))
    }

    ; Prints a uword as five decimal digits.
    asmsub print_uw0(uword value @AY) clobbers(A,X,Y) {
        if value < 10000
            chrout('0')
        if value < 1000
            chrout('0')
        if value < 256
            print_ub0(lsb(value))
        else
            print_uw(value)
    }

    ; Prints a word in decimal.
    asmsub print_w(word value @AY) clobbers(A,X,Y) {
        if value < 0
            chrout('-')
        print_uw(abs(value))
    }

    ; Prints a long in decimal. Overwrites conv.string_out.
    sub print_l(long value) {
        print(conv.str_l(value))
    }

    ; Prints a ulong in decimal. Overwrites conv.string_out.
    sub print_ul(ulong value) {
        print(conv.str_ul(value))
    }

    ; Prints two hexadecimal digits, after a `$` if `prefix`.
    asmsub print_ubhex(ubyte value @A, bool prefix @Pc) clobbers(A,X,Y) {
        if prefix
            chrout('$')
        print_hex_digit(value >> 4)
        print_hex_digit(value & 15)
    }

    private sub print_hex_digit(ubyte digit) {
        if digit >= 10
            digit += 'a' - 10 - '0'
        chrout(digit + '0')
    }

    ; Prints four hexadecimal digits, after a `$` if `prefix`.
    asmsub print_uwhex(uword value @AY, bool prefix @Pc) clobbers(A,X,Y) {
        print_ubhex(msb(value), prefix)
        print_ubhex(lsb(value), false)
    }

    ; Prints eight hexadecimal digits, after a `$` if `prefix`.
    sub print_ulhex(long value, bool prefix) {
        print_uwhex(msw(value), prefix)
        print_uwhex(lsw(value), false)
    }

    ; Prints eight binary digits, after a `%` if `prefix`.
    asmsub print_ubbin(ubyte value @A, bool prefix @Pc) clobbers(A,X,Y) {
        if prefix
            chrout('%')
        repeat 8 {
            chrout('0' + (value >> 7))
            value <<= 1
        }
    }

    ; Prints sixteen binary digits, after a `%` if `prefix`.
    asmsub print_uwbin(uword value @AY, bool prefix @Pc) clobbers(A,X,Y) {
        print_ubbin(msb(value), prefix)
        print_ubbin(lsb(value), false)
    }
}
