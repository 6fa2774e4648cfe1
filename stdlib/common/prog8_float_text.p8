; Floats to text and back. Both work on a number of 56 bits, so that scaling by powers of ten loses nothing that shows.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_float_reader

floats {
    %option merge

    private const ubyte DIGITS = prog8_float.PRINTED_DIGITS

    ; The value is number * 2^twos * 10^tens, where number[0] is the integer part and the rest a fraction.
    private ubyte[7] @scratch number
    private word @scratch twos
    private word @scratch tens

    private ubyte[DIGITS + 1] @scratch digits
    private ubyte[17] @scratch text
    private ubyte @scratch filled

    private sub double_number() {
        ubyte carried = 0
        for index in 6 downto 0 {
            ubyte old = number[index]
            number[index] = old << 1 | carried
            carried = old >> 7
        }
        twos--
    }

    private sub halve_number() {
        ubyte carried = 0
        for index in 0 to 6 {
            ubyte old = number[index]
            number[index] = old >> 1 | carried
            carried = old << 7
        }
        twos++
    }

    private sub times_ten(ubyte carried) {
        for index in 6 downto 0 {
            uword product = (number[index] as uword) * 10 + carried
            number[index] = lsb(product)
            carried = msb(product)
        }
    }

    private sub divide_by_ten() {
        ubyte rest = 0
        for index in 0 to 6 {
            ubyte part = number[index]
            repeat 8 {
                rest = rest << 1 | part >> 7
                part <<= 1
                if rest >= 10 {
                    rest -= 10
                    part++
                }
            }
            number[index] = part
        }
        tens++
    }

    ; Fills `digits` with the rounded decimal digits of a value other than zero; the first is worth 10^tens.
    private sub find_digits(float value) {
        long mantissa = prog8_float.mantissa(value)
        for index in 0 to 6
            number[index] = 0
        for index in 1 to 4 {
            number[index] = msb(msw(mantissa))
            mantissa <<= 8
        }
        twos = prog8_float.exponent(value)
        tens = 0
        repeat {
            if number[0] >= 10 {
                divide_by_ten()
            } else if twos > 0 {
                double_number()
            } else if number[0] == 0 {
                times_ten(0)
                tens--
            } else if twos < 0 {
                halve_number()
            } else {
                break
            }
        }
        for index in 0 to DIGITS {
            digits[index] = number[0]
            number[0] = 0
            times_ten(0)
        }
        if digits[DIGITS] < 5
            return
        for index in DIGITS - 1 downto 0 {
            digits[index]++
            if digits[index] < 10
                return
            digits[index] = 0
        }
        digits[0] = 1
        tens++
    }

    private sub put(ubyte character) {
        text[filled] = character
        filled++
        text[filled] = 0
    }

    ; Writes the digits without trailing zeros, with `before` of them in front of the point.
    private sub put_digits(byte before) {
        ubyte count = DIGITS
        while digits[count - 1] == 0 and (count as byte) > before
            count--
        if before <= 0 and not prog8_float.PRINTS_LIKE_BASIC
            put('0')
        byte place = min(before, 0)
        while place < (count as byte) {
            if place == before
                put('.')
            put(if place < 0 then '0' else '0' + digits[place as ubyte])
            place++
        }
    }

    ; A value as decimal text, in a buffer that the next call overwrites.
    asmsub tostr(float value @FAC1) clobbers(X) -> str @AY {
        if value == 0.0
            return "0"
        if not prog8_float.is_finite(value) {
            if value > 0.0
                return "inf"
            if value < 0.0
                return "-inf"
            return "nan"
        }
        filled = 0
        if prog8_float.is_negative(value)
            put('-')
        find_digits(value)
        byte power = tens as byte
        if power >= -2 and power < (DIGITS as byte) {
            put_digits(power + 1)
        } else {
            put_digits(1)
            put('e')
            put(if power < 0 then '-' else '+')
            put('0' + abs(power) / 10)
            put('0' + abs(power) % 10)
        }
        return &text
    }

    private alias reader = prog8_float_reader

    ; Reads digits with at most one point into `number`, as an integer, and `tens`.
    private sub read_digits() {
        bool after_point = false
        repeat {
            ubyte digit = reader.current - '0'
            if digit < 10 {
                if number[0] < 16
                    times_ten(digit)
                else
                    tens++
                if after_point
                    tens--
            } else if reader.current == '.' and not after_point {
                after_point = true
            } else {
                return
            }
            reader.advance()
        }
    }

    ; Reads hexadecimal or binary digits into `number`. Its 56 bits are the most that it takes.
    private sub read_bits(ubyte bits) {
        repeat {
            ubyte digit = reader.next_digit()
            if digit >> bits != 0
                return
            repeat bits
                double_number()
            number[6] |= digit
        }
    }

    ; The number at the start of a text, such as -1.5e3, or 0 if there is none. Spaces are passed over. On the X16 it may
    ; also be hexadecimal or binary, as in $ff and %101.
    asmsub parse(str value @AY) -> float @FAC1 {
        for index in 0 to 6
            number[index] = 0
        tens = 0
        bool negative = false
        reader.open(value)
        if P8_X16_BASIC and reader.prefix_bits() != 0 {
            read_bits(reader.prefix_bits())
        } else {
            negative = reader.read_sign()
            read_digits()
            tens += reader.read_exponent()
        }
        tens = clamp(tens, -99, 99)
        ubyte any = 0
        for part in number
            any |= part
        if any == 0
            return 0.0
        twos = 48
        while tens > 0 {
            while number[0] >= 16
                halve_number()
            times_ten(0)
            tens--
        }
        repeat {
            while number[0] < 128
                double_number()
            if tens == 0
                break
            divide_by_ten()
        }
        ubyte rest = number[4] | (number[5] | number[6] != 0 as ubyte)
        return prog8_float.compose(negative, twos + 8, mklong(number[0], number[1], number[2], number[3]), rest)
    }
}
