; Numbers to text and back. The str_ routines return `string_out`, which the next one overwrites.
; The parsers stop at the first character that is no digit, and leave the count of characters read in cx16.r15.
%option no_symbol_prefixing, ignore_unused
%import prog8_conv_buffer
%import prog8_word_digits

conv {
    str hex_digits = "0123456789abcdef"

    ; The `put` routines write at an index of string_out, and end the text there.
    private sub put_ubyte(ubyte value, ubyte at) -> str {
        if value >= 10 {
            if value >= 100 {
                ubyte hundreds = '1'
                value -= 100
                if value >= 100 {
                    value -= 100
                    hundreds++
                }
                string_out[at] = hundreds
                at++
            }
            ubyte tens = '0'
            while value >= 10 {
                value -= 10
                tens++
            }
            string_out[at] = tens
            at++
        }
        string_out[at] = value | '0'
        string_out[at + 1] = 0
        return &string_out
    }

    private sub put_uword(uword value, ubyte at) -> str {
        void, void, void = internal_uword2decimal(value)
        ubyte place = 255
        do {
            place++
        } until word_digits[place] != '0' or place == 4
        do {
            string_out[at] = word_digits[place]
            at++
            place++
        } until place == 5
        string_out[at] = 0
        return &string_out
    }

    private sub put_hex(ubyte value, ubyte at) -> str {
        string_out[at] = hex_digits[value >> 4]
        string_out[at + 1] = hex_digits[value & 15]
        string_out[at + 2] = 0
        return &string_out
    }

    private sub put_binary(ubyte value, ubyte at) -> str {
        repeat 8 {
            ubyte digit = '0'
            value <<= 1
            if_cs
                digit++
            string_out[at] = digit
            at++
        }
        string_out[at] = 0
        return &string_out
    }

    ; A ubyte in decimal.
    asmsub str_ub(ubyte value @A) clobbers(X) -> str @AY {
        return put_ubyte(value, 0)
    }

    ; A ubyte as three decimal digits.
    asmsub str_ub0(ubyte value @A) clobbers(X) -> str @AY {
        string_out[0], string_out[1], string_out[2] = internal_ubyte2decimal(value)
        string_out[3] = 0
        return &string_out
    }

    ; A byte in decimal.
    asmsub str_b(byte value @A) clobbers(X) -> str @AY {
        ubyte at = 0
        if value < 0 {
            string_out[0] = '-'
            value = -value
            at++
        }
        return put_ubyte(value as ubyte, at)
    }

    ; A uword in decimal.
    asmsub str_uw(uword value @AY) clobbers(X) -> str @AY {
        return put_uword(value, 0)
    }

    ; A uword as five decimal digits.
    asmsub str_uw0(uword value @AY) clobbers(X) -> str @AY {
        void, void, void = internal_uword2decimal(value)
        for place in 5 downto 0
            string_out[place] = word_digits[place]
        return &string_out
    }

    ; A word in decimal.
    asmsub str_w(word value @AY) clobbers(X) -> str @AY {
        ubyte at = 0
        if value < 0 {
            string_out[0] = '-'
            value = -value
            at++
        }
        return put_uword(value as uword, at)
    }

    ; A long in decimal.
    sub str_l(long value) -> str {
        ubyte at = 0
        if value < 0 {
            string_out[0] = '-'
            value = -value
            at++
        }

        ; Each division by ten leaves a digit, the last first. The value counts as unsigned, so the lowest long works
        ; too.
        ubyte[10] @scratch reversed
        ubyte count = 0
        do {
            ubyte rest = 0
            repeat 32 {
                rest <<= 1
                if value < 0
                    rest++
                value <<= 1
                if rest >= 10 {
                    rest -= 10
                    value |= 1
                }
            }
            reversed[count] = rest
            count++
        } until value == 0

        do {
            count--
            string_out[at] = reversed[count] | '0'
            at++
        } until count == 0
        string_out[at] = 0
        return &string_out
    }

    ; A ulong in decimal.
    sub str_ul(ulong value) -> str {
        ; Without a few of its billions it is a long with the same number of digits.
        ubyte billions = 0
        while value >= 2000000000 {
            value -= 1000000000
            billions++
        }
        void str_l(value as long)
        string_out[0] += billions
        return &string_out
    }

    ; A ubyte as two hexadecimal digits.
    asmsub str_ubhex(ubyte value @A) clobbers(X) -> str @AY {
        return put_hex(value, 0)
    }

    ; A uword as four hexadecimal digits.
    asmsub str_uwhex(uword value @AY) -> str @AY {
        void put_hex(msb(value), 0)
        return put_hex(lsb(value), 2)
    }

    ; A long as eight hexadecimal digits.
    sub str_ulhex(long value) -> str {
        void put_hex(msb(msw(value)), 0)
        void put_hex(lsb(msw(value)), 2)
        void put_hex(msb(lsw(value)), 4)
        return put_hex(lsb(value), 6)
    }

    ; A ubyte as eight binary digits.
    asmsub str_ubbin(ubyte value @A) clobbers(X) -> str @AY {
        return put_binary(value, 0)
    }

    ; A uword as sixteen binary digits.
    asmsub str_uwbin(uword value @AY) clobbers(X) -> str @AY {
        void put_binary(msb(value), 0)
        return put_binary(lsb(value), 8)
    }

    private sub parse_decimal(str string, ubyte index) -> uword {
        uword value = 0
        repeat {
            ubyte digit = string[index] ^ '0'
            if digit > 9
                break
            value = value * 10 + digit
            index++
        }
        cx16.r15 = index
        return value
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
        if @(string) == '-'
            return -(parse_decimal(string, 1) as word)
        return parse_decimal(string, (@(string) == '+') as ubyte) as word
    }

    ; Parses a decimal number that may have a sign.
    asmsub str2byte(str string @AY) clobbers(Y) -> byte @A {
        return str2word(string) as byte
    }

    ; Parses a decimal number that may have a sign. Leaves cx16.r15 alone.
    sub str2long(str string) -> long {
        long value = 0
        ubyte index = (@(string) == '-' or @(string) == '+') as ubyte
        repeat {
            ubyte digit = string[index] - '0'
            if digit > 9
                break
            value = ((value << 2) + value << 1) + digit
            index++
        }
        return if @(string) == '-' then -value else value
    }

    ; The value of a hexadecimal digit in ISO, PETSCII or screen code, or else more than 15.
    private sub hex_value(ubyte character) -> ubyte {
        if character - 1 < 6
            return character + 9
        character &= $7f
        if character < $3a
            return character - $30
        character = (character | $20) - $61
        return if character < 6 then character + 10 else 255
    }

    ; Parses a hexadecimal number, with or without `$`.
    asmsub hex2uword(str string @AY) -> uword @AY {
        uword value = 0
        ubyte index = (@(string) == '$') as ubyte
        repeat {
            ubyte digit = hex_value(string[index])
            if digit > 15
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
            if digit > 15
                break
            value = value << 4 | digit
            index++
        }
        cx16.r15 = index
        return value
    }

    ; Parses a binary number, with or without `%`.
    asmsub bin2uword(str string @AY) -> uword @AY {
        uword value = 0
        ubyte index = (@(string) == '%') as ubyte
        repeat {
            ubyte digit = string[index] ^ '0'
            if digit > 1
                break
            value = value << 1 | digit
            index++
        }
        cx16.r15 = index
        return value
    }

    ; Parses a decimal, `$` hexadecimal or `%` binary number; also gives the count of characters read, prefix included.
    asmsub any2uword(str string @AY) -> uword @AY, ubyte @X {
        uword value
        when @(string) {
            '$' -> value = hex2uword(string)
            '%' -> value = bin2uword(string)
            else -> value = str2uword(string)
        }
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
        return hundreds, tens, value | '0'
    }

    ; The hundreds, tens and ones of a byte's magnitude as digits, in Y, X and A. So the results are the hundreds, the
    ; ones and the tens.
    asmsub internal_byte2decimal(byte value @A) -> ubyte @Y, ubyte @A, ubyte @X {
        ubyte hundreds, tens, ones = internal_ubyte2decimal(abs(value))
        return hundreds, ones, tens
    }

    ; The two hexadecimal digits of a ubyte.
    asmsub internal_ubyte2hex(ubyte value @A) clobbers(X) -> ubyte @A, ubyte @Y {
        return hex_digits[value >> 4], hex_digits[value & 15]
    }
}
