; Numbers to text and back. The str_ routines return `string_out`, which the next one overwrites.
; The parsers stop at the first character that is no digit, and leave the count of characters read in cx16.r15.
%option no_symbol_prefixing, ignore_unused
%import prog8_conv_buffer

conv {
    str hex_digits = "0123456789abcdef"

    private ubyte @scratch filled            ; how much of string_out is in use

    private sub put(ubyte character) {
        string_out[filled] = character
        filled++
        string_out[filled] = 0
    }

    private sub put_sign(bool negative) {
        filled = 0
        if negative
            put('-')
    }

    ; Appends `value` in decimal, with zeros in front up to `width` digits.
    private sub put_decimal(uword value, ubyte width) -> str {
        uword[5] powers = [1, 10, 100, 1000, 10000]
        ubyte place = 5
        do {
            place--
            ubyte digit = '0'
            while value >= powers[place] {
                value -= powers[place]
                digit++
                width = 5
            }
            if place < width
                put(digit)
        } until place == 0
        return &string_out
    }

    private sub put_hex(ubyte value) {
        put(hex_digits[value >> 4])
        put(hex_digits[value & 15])
    }

    private sub put_binary(ubyte value) {
        repeat 8 {
            put('0' + (value >> 7))
            value <<= 1
        }
    }

    ; A ubyte in decimal.
    asmsub str_ub(ubyte value @A) clobbers(X) -> str @AY {
        filled = 0
        return put_decimal(value, 1)
    }

    ; A ubyte as three decimal digits.
    asmsub str_ub0(ubyte value @A) clobbers(X) -> str @AY {
        filled = 0
        return put_decimal(value, 3)
    }

    ; A byte in decimal.
    asmsub str_b(byte value @A) clobbers(X) -> str @AY {
        put_sign(value < 0)
        return put_decimal(abs(value), 1)
    }

    ; A uword in decimal.
    asmsub str_uw(uword value @AY) clobbers(X) -> str @AY {
        filled = 0
        return put_decimal(value, 1)
    }

    ; A uword as five decimal digits.
    asmsub str_uw0(uword value @AY) clobbers(X) -> str @AY {
        filled = 0
        return put_decimal(value, 5)
    }

    ; A word in decimal.
    asmsub str_w(word value @AY) clobbers(X) -> str @AY {
        put_sign(value < 0)
        return put_decimal(abs(value), 1)
    }

    ; A long in decimal.
    sub str_l(long value) -> str {
        long[9] powers = [10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000]
        put_sign(value < 0)
        if value > 0                ; count with negative numbers, as the lowest long has no positive twin
            value = -value
        bool started = false
        ubyte place = 9
        do {
            place--
            ubyte digit = '0'
            repeat {
                long rest = value + powers[place]
                if rest > 0
                    break
                value = rest
                digit++
                started = true
            }
            if started
                put(digit)
        } until place == 0
        put('0' - lsb(value))
        return &string_out
    }

    ; A ubyte as two hexadecimal digits.
    asmsub str_ubhex(ubyte value @A) clobbers(X) -> str @AY {
        filled = 0
        put_hex(value)
        return &string_out
    }

    ; A uword as four hexadecimal digits.
    asmsub str_uwhex(uword value @AY) -> str @AY {
        filled = 0
        put_hex(msb(value))
        put_hex(lsb(value))
        return &string_out
    }

    ; A long as eight hexadecimal digits.
    sub str_ulhex(long value) -> str {
        void str_uwhex(msw(value))
        put_hex(msb(lsw(value)))
        put_hex(lsb(value))
        return &string_out
    }

    ; A ubyte as eight binary digits.
    asmsub str_ubbin(ubyte value @A) clobbers(X) -> str @AY {
        filled = 0
        put_binary(value)
        return &string_out
    }

    ; A uword as sixteen binary digits.
    asmsub str_uwbin(uword value @AY) clobbers(X) -> str @AY {
        filled = 0
        put_binary(msb(value))
        put_binary(lsb(value))
        return &string_out
    }

    private sub parse_decimal(str string, ubyte index) -> uword {
        uword value = 0
        repeat {
            ubyte digit = string[index] - '0'
            if digit > 9
                break
            value = value * 10 + digit
            index++
        }
        cx16.r15 = index
        return value
    }

    private sub sign_length(str string) -> ubyte {
        return (@(string) == '-' or @(string) == '+') as ubyte
    }

    ; Parses an unsigned decimal number.
    asmsub str2uword(str string @AY) -> uword @AY {
        return parse_decimal(string, 0)
    }

    ; Parses an unsigned decimal number.
    asmsub str2ubyte(str string @AY) clobbers(Y) -> ubyte @A {
        return lsb(parse_decimal(string, 0))
    }

    ; Parses a decimal number that may have a sign.
    asmsub str2word(str string @AY) -> word @AY {
        word value = parse_decimal(string, sign_length(string)) as word
        return if @(string) == '-' then -value else value
    }

    ; Parses a decimal number that may have a sign.
    asmsub str2byte(str string @AY) clobbers(Y) -> byte @A {
        return str2word(string) as byte
    }

    ; Parses a decimal number that may have a sign. Leaves cx16.r15 alone.
    sub str2long(str string) -> long {
        long value = 0
        ubyte index = sign_length(string)
        repeat {
            ubyte digit = string[index] - '0'
            if digit > 9
                break
            value = ((value << 2) + value << 1) + digit
            index++
        }
        return if @(string) == '-' then -value else value
    }

    ; The value of a hexadecimal digit in ISO, PETSCII or screen code, or 255.
    private sub hex_value(ubyte character) -> ubyte {
        if character - '0' < 10
            return character - '0'
        ubyte letter = character & $1f
        if letter == 0 or letter > 6 or (character & $40 == 0 and character != letter)
            return 255
        return letter + 9
    }

    ; Parses a hexadecimal number, with or without `$`.
    asmsub hex2uword(str string @AY) -> uword @AY {
        uword value = 0
        ubyte index = (@(string) == '$') as ubyte
        repeat {
            ubyte digit = hex_value(string[index])
            if digit == 255
                break
            value = value << 4 | digit
            index++
        }
        cx16.r15 = index
        return value
    }

    ; Parses a hexadecimal number, with or without `$`.
    asmsub hex2long(str string @AY) -> long @R0R1 {
        long value = 0
        ubyte index = (@(string) == '$') as ubyte
        repeat {
            ubyte digit = hex_value(string[index])
            if digit == 255
                break
            value = (value << 4) + digit
            index++
        }
        cx16.r15L = index
        return value
    }

    ; Parses a binary number, with or without `%`.
    asmsub bin2uword(str string @AY) -> uword @AY {
        uword value = 0
        ubyte index = (@(string) == '%') as ubyte
        while string[index] & $fe == '0' {
            value = value << 1 | string[index] & 1
            index++
        }
        cx16.r15 = index
        return value
    }

    ; Parses a decimal, `$` hexadecimal or `%` binary number; also gives the count of characters read, 0 for no number.
    asmsub any2uword(str string @AY) -> uword @AY, ubyte @X {
        uword value
        when @(string) {
            '$' -> value = hex2uword(string)
            '%' -> value = bin2uword(string)
            else -> {
                value = str2uword(string)
                return value, cx16.r15L
            }
        }
        if cx16.r15L == 1
            cx16.r15L = 0
        return value, cx16.r15L
    }

    ; The hundreds, tens and ones of a ubyte as digits.
    asmsub internal_ubyte2decimal(ubyte value @A) -> ubyte @Y, ubyte @X, ubyte @A {
        ubyte hundreds, tens = '0'
        while value >= 100 {
            value -= 100
            hundreds++
        }
        while value >= 10 {
            value -= 10
            tens++
        }
        return hundreds, tens, value + '0'
    }

    ; The hundreds, tens and ones of a byte's magnitude as digits.
    asmsub internal_byte2decimal(byte value @A) -> ubyte @Y, ubyte @A, ubyte @X {
        return internal_ubyte2decimal(abs(value))
    }

    ; The two hexadecimal digits of a ubyte.
    asmsub internal_ubyte2hex(ubyte value @A) clobbers(X) -> ubyte @A, ubyte @Y {
        return hex_digits[value >> 4], hex_digits[value & 15]
    }

    ; The hundreds, tens and ones of a uword as digits; all five are left in string_out and at decTenThousands.
    asmsub internal_uword2decimal(uword value @AY) -> ubyte @Y, ubyte @A, ubyte @X {
        ubyte[6] decTenThousands
        void str_uw0(value)
        for index in 4 downto 0
            decTenThousands[index] = string_out[index]
        return string_out[2], string_out[3], string_out[4]
    }
}
