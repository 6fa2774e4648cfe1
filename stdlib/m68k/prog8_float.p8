; Arithmetic on IEEE 754 single floats, rounded to nearest with ties to even, with denormals, infinities and NaN.
; It needs no FPU.
;
; Inside, a magnitude is a long `m` and a word `e` that stand for m * 2^(e - 157). With the leading 1 of m in bit 30,
; e is the stored exponent and the low seven bits decide the rounding; bit 0 is set if bits were lost below it.
%option enable_floats, no_symbol_prefixing, ignore_unused

prog8_float {
    const ubyte PRECISION = 24
    const ubyte PRINTED_DIGITS = 7
    const bool PRINTS_LIKE_BASIC = false
    const float LARGEST = 3.4028234663852886e+38
    const float SMALLEST = 1.401298464324817e-45

    private const long SIGN = $80000000
    private const long MAGNITUDE = $7fffffff
    private const long INFINITY = $7f800000
    private const long NOT_A_NUMBER = $7fc00000
    private const long LEADING_ONE = $00800000

    private sub bits(float value) -> long {
        return peekl(&value)
    }

    private sub from_bits(long pattern) -> float {
        return peekf(&pattern)
    }

    private sub shift_right(long m, word count) -> long {
        if count > 30
            return (m != 0) as long
        long kept = m >> lsb(count)
        return if kept << lsb(count) == m then kept else kept | 1
    }

    ; The 24-bit mantissa, with its leading 1 in bit 23, and the exponent of a finite magnitude other than zero.
    private sub unpack(long magnitude) -> long, word {
        word e = (msw(magnitude) >> 7) as word
        if e != 0
            return magnitude & $007fffff | LEADING_ONE, e
        e = 1
        while magnitude < LEADING_ONE {
            magnitude <<= 1
            e--
        }
        return magnitude, e
    }

    private sub pack(long sign, long m, word e) -> float {
        if m == 0
            return from_bits(sign)
        while m < $00400000 {
            m <<= 8
            e -= 8
        }
        while m < $40000000 {
            m <<= 1
            e--
        }
        if e > 254
            return from_bits(sign | INFINITY)
        if e < 1 {
            m = shift_right(m, 1 - e)
            e = 1
        }
        ; The leading 1 adds one to the exponent, and so does a mantissa that overflows when it is rounded up.
        long pattern = mklong2((e - 1 as uword) << 7, 0) + (m >> 7)
        if (lsb(m) & 127) + (lsb(m) >> 7) > 64
            pattern++
        return from_bits(sign | pattern)
    }

    ; The sum.
    sub add(float left, float right) -> float {
        long large = bits(left)
        long small = bits(right)
        if large & MAGNITUDE < small & MAGNITUDE
            swap(large, small)
        if large & MAGNITUDE >= INFINITY
            return from_bits(if large ^ small == SIGN then NOT_A_NUMBER else large)
        if large ^ small == SIGN
            return 0.0
        if small & MAGNITUDE == 0
            return from_bits(large)
        long m, other
        word e, other_e
        m, e = unpack(large & MAGNITUDE)
        other, other_e = unpack(small & MAGNITUDE)
        other = shift_right(other << 6, e - other_e)
        if large ^ small < 0
            other = -other
        return pack(large & SIGN, (m << 6) + other, e + 1)
    }

    ; The difference.
    sub subtract(float left, float right) -> float {
        return add(left, negate(right))
    }

    ; The product.
    sub multiply(float left, float right) -> float {
        long sign = (bits(left) ^ bits(right)) & SIGN
        long m = bits(left) & MAGNITUDE
        long other = bits(right) & MAGNITUDE
        if m < other
            swap(m, other)
        if m >= INFINITY
            return from_bits(if other == 0 then NOT_A_NUMBER else sign | m)
        if other == 0
            return from_bits(sign)
        word e, other_e
        m, e = unpack(m)
        other, other_e = unpack(other)
        uword high = lsw(m >> 8)
        uword low = lsb(m)
        uword other_high = lsw(other >> 8)
        uword other_low = lsb(other)
        uword lowest = low * other_low
        long middle = (high as long) * other_low + (other_high as long) * low + msb(lowest)
        long top = (high as long) * other_high + (middle >> 8)
        m = top >> 1 & MAGNITUDE
        if lsb(top) & 1 | lsb(middle) | lsb(lowest) != 0
            m |= 1
        return pack(sign, m, e + other_e - 126)
    }

    ; The quotient.
    sub divide(float left, float right) -> float {
        long sign = (bits(left) ^ bits(right)) & SIGN
        long rest = bits(left) & MAGNITUDE
        long divisor = bits(right) & MAGNITUDE
        if rest > INFINITY or divisor > INFINITY or rest == divisor and (rest == 0 or rest == INFINITY)
            return undefined()
        if rest == INFINITY or divisor == 0
            return from_bits(sign | INFINITY)
        if rest == 0 or divisor == INFINITY
            return from_bits(sign)
        word e, other_e
        rest, e = unpack(rest)
        divisor, other_e = unpack(divisor)
        long m = 0
        repeat 26 {
            m <<= 1
            if rest >= divisor {
                rest -= divisor
                m++
            }
            rest <<= 1
        }
        return pack(sign, m << 5 | ((rest != 0) as long), e - other_e + 127)
    }

    ; A long that orders like the float, with both zeros the same.
    private sub rank(float value) -> long {
        long pattern = bits(value)
        return if pattern < 0 then SIGN - pattern else pattern
    }

    private sub is_number(float value) -> bool {
        return bits(value) & MAGNITUDE <= INFINITY
    }

    ; Whether left < right.
    sub less(float left, float right) -> bool {
        return rank(left) < rank(right) and is_number(left) and is_number(right)
    }

    ; Whether left == right.
    sub equal(float left, float right) -> bool {
        return rank(left) == rank(right) and is_number(left)
    }

    ; The value with the other sign.
    sub negate(float value) -> float {
        return from_bits(bits(value) ^ SIGN)
    }

    ; Whether a value is below zero.
    sub is_negative(float value) -> bool {
        return rank(value) < 0
    }

    ; Whether a value is a number and not infinite.
    sub is_finite(float value) -> bool {
        return bits(value) & MAGNITUDE < INFINITY
    }

    ; The result of an operation that has none.
    sub undefined() -> float {
        return from_bits(NOT_A_NUMBER)
    }

    ; The power of two that the mantissa, from 0.5 up to 1, is multiplied by; -150 for zero.
    sub exponent(float value) -> word {
        if rank(value) == 0
            return -150
        word e
        void, e = unpack(bits(value) & MAGNITUDE)
        return e - 126
    }

    ; The mantissa of a value other than zero, with its leading 1 in bit 31.
    sub mantissa(float value) -> long {
        long m
        m, void = unpack(bits(value) & MAGNITUDE)
        return m << 8
    }

    ; The value with the lower half of its mantissa cleared.
    sub upper_half(float value) -> float {
        return from_bits(bits(value) & $fffff000)
    }

    ; The float nearest to a binary fraction of 32 + 8 bits times a power of two. With a `rest`, bit 31 must be set.
    sub compose(bool negative, word power, long fraction, ubyte rest) -> float {
        if fraction < 0 {
            fraction = fraction >> 1 & MAGNITUDE | ((lsb(fraction) & 1 | rest != 0) as long)
            power++
        }
        return pack(if negative then SIGN else 0, fraction, power + 125)
    }

    ; The value times a power of two.
    sub scale(float value, word power) -> float {
        if rank(value) == 0 or not is_finite(value)
            return value
        return compose(is_negative(value), exponent(value) + power, mantissa(value), 0)
    }

    ; The float nearest to an integer.
    sub from_long(long value) -> float {
        return compose(value < 0, 32, if value < 0 then -value else value, 0)
    }

    ; The integer part; its low 32 bits if it is too large.
    sub to_long(float value) -> long {
        long pattern = bits(value)
        ubyte e = lsb(msw(pattern) >> 7)
        long m = pattern & $007fffff | LEADING_ONE
        m = if e < 150 then m >> 150 - e else m << e - 150
        return if pattern < 0 then -m else m
    }

    ; The square root, by Newton's method from a straight line that is within 1%.
    sub square_root(float value) -> float {
        if is_negative(value)
            return undefined()
        if value == 0.0 or not is_finite(value)
            return value
        word power = exponent(value)
        float root = scale(value, -power) * 0.59016 + 0.41731
        if power & 1 != 0
            root *= 1.41421356
        root = scale(root, power >> 1)
        repeat 3
            root = scale(root + value / root, -1)
        return root
    }
}
