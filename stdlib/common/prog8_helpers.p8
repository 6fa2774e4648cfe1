; The routines that compiled code calls by itself.
%option no_symbol_prefixing, ignore_unused

prog8_lib {
    %option merge

    ; Compares two texts: -1, 0 or 1.
    sub compare_text(pointer first, pointer second) -> byte {
        repeat {
            ubyte left = @(first)
            ubyte right = @(second)
            if left < right  return -1
            if left != right  return 1
            if left == 0  return 0
            first++
            second++
        }
    }

    ; Copies a struct.
    sub copy(pointer source, pointer target, uword size) {
        repeat size {
            @(target) = @(source)
            source++
            target++
        }
    }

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

    ; Likewise, of eight digits.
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

    ; The square root, rounded down.
    sub square_root_word(uword value) -> ubyte {
        uword root
        uword weight = $4000
        repeat 8 {
            uword trial = root | weight
            root >>= 1
            if value >= trial {
                value -= trial
                root |= weight
            }
            weight >>= 2
        }
        return lsb(root)
    }

    ; The square root, rounded down; 0 for a negative value.
    sub square_root_long(long value) -> uword {
        long root
        long weight = $40000000
        repeat 16 {
            long trial = root | weight
            root >>= 1
            if value >= trial {
                value -= trial
                root |= weight
            }
            weight >>= 2
        }
        return lsw(root)
    }
}
