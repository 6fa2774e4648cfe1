; Printing strings and decimals. These stand alone so that a CPU's folder can supply its own.
%option no_symbol_prefixing, ignore_unused

txt {
    %option merge

    ; Prints a string.
    asmsub print(str text @AY @A0) clobbers(A,Y) {
        while @(text) != 0 {
            chrout(@(text))
            text++
        }
    }

    ; Prints a ubyte in decimal.
    asmsub print_ub(ubyte value @A) clobbers(A,X,Y) {
        print_uw(value)
    }

    ; Prints a uword in decimal.
    sub print_uw(uword value) {
        long digits = 1             ; a stack of four-bit digits above an end mark
        do {
            digits = (digits << 4) + value % 10
            value /= 10
        } until value == 0
        do {
            chrout('0' + (lsb(digits) & 15))
            digits >>= 4
        } until digits == 1
    }
}
