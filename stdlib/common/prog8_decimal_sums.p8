; Sums and differences in binary-coded decimal, for a CPU that may have no decimal mode.
%option no_symbol_prefixing, ignore_unused

prog8_lib {
    %option merge

    ; Adds two digits to two others and a carry. The high byte of the result is the next carry.
    sub decimal_digits(ubyte a, ubyte b, ubyte carry) -> uword {
        ubyte ones = (a & 15) + (b & 15) + carry
        ubyte tens = (a >> 4) + (b >> 4)
        if ones > 9 {
            ones = ones - 10 & 15
            tens++
        }
        if tens > 9
            return mkword(1, tens - 10 << 4 | ones)
        return tens << 4 | ones
    }

    ; A sum or a difference of the program's where decimal mode may be on. A difference adds the complement.
    sub decimal_byte(ubyte a, ubyte b, bool subtracts, bool is_decimal) -> ubyte {
        if not is_decimal
            return if subtracts  a - b else a + b
        if subtracts
            b = $99 - b
        return lsb(decimal_digits(a, b, subtracts as ubyte))
    }

    ; Likewise, of four digits.
    sub decimal_word(uword a, uword b, bool subtracts, bool is_decimal) -> uword {
        if not is_decimal
            return if subtracts  a - b else a + b
        if subtracts
            b = $9999 - b
        uword low = decimal_digits(lsb(a), lsb(b), subtracts as ubyte)
        return mkword(lsb(decimal_digits(msb(a), msb(b), msb(low))), lsb(low))
    }

    ; The sum of two numbers of four digits.
    sub decimal_sum(uword a, uword b) -> uword {
        return decimal_word(a, b, false, true)
    }

    ; The difference of two numbers of four digits.
    sub decimal_difference(uword a, uword b) -> uword {
        return decimal_word(a, b, true, true)
    }

    ; Like decimal_byte, of eight digits.
    sub decimal_long(long a, long b, bool subtracts, bool is_decimal) -> long {
        if not is_decimal
            return if subtracts  a - b else a + b
        if subtracts
            b = $99999999 - b
        uword digits = mkword(subtracts as ubyte, 0)
        long sum
        repeat 4 {
            digits = decimal_digits(lsb(a), lsb(b), msb(digits))
            sum = mklong(lsb(digits), msb(sum), lsb(msw(sum)), msb(lsw(sum)))
            a >>= 8
            b >>= 8
        }
        return sum
    }

    ; Adds to eight digits in place, or subtracts from them.
    sub decimal_update(^^long a, long b, bool subtracts) {
        a^^ = decimal_long(a^^, b, subtracts, true)
    }
}
