; Fixed-point numbers that read as numbers. A literal rounds to the nearest step, a half up, and must fit. A q8 or a q16
; has `+ - * / % << >>` and the comparisons, and `*` and `/` also take an integer of up to its own width. A product rounds
; down, as `>>` does, a quotient towards zero, and a result that does not fit wraps. `as` converts to and from the raw bits.
; All three types work with `abs`, `min`, `max`, `clamp`, `fmt.show` and `algo`.
%option ignore_unused
%import algo
%import fmt

fixed {
    ; 8.8 bits: from -128 to just under 128, in steps of 1/256.
    type q8 = word

    ; 16.16 bits: from -32768 to just under 32768, in steps of 1/65536.
    type q16 = long

    ; 16.8 bits in three bytes: from -32768 to just under 32768, in steps of 1/256. It adds and subtracts a q8 or another
    ; position, and has the comparisons.
    struct position {
        word whole
        ubyte fraction
    }

    const q8 Q8_ONE = 256 as q8
    const q16 Q16_ONE = 65536 as q16

    case literal(float value) -> q8 { return (nearest(value * 256.0, 32768.0) as word) as q8 }
    case literal(float value) -> q16 { return nearest(value * 65536.0, 2147483648.0) as q16 }

    case literal(float value) -> position {
        long steps = nearest(value * 256.0, 8388608.0)
        return [steps >> 8 as word, lsb(steps)]
    }

    ; The nearest whole number, which must lie from -limit to limit - 1. Adding a half first could itself round up.
    private sub nearest(float steps, float limit) -> long {
        assert(steps >= -limit - 0.5 and steps < limit - 0.5)
        long whole = steps as long
        float rest = steps - (whole as float)
        if rest >= 0.5
            whole++
        if rest < -0.5
            whole--
        return whole
    }

    case +(q8 a, q8 b) -> q8 { return (a as word) + (b as word) as q8 }
    case -(q8 a, q8 b) -> q8 { return (a as word) - (b as word) as q8 }
    case -(q8 a) -> q8 { return -(a as word) as q8 }
    case *(q8 a, q8 b) -> q8 { return (((a as word) as long) * (b as word) >> 8 as word) as q8 }
    case /(q8 a, q8 b) -> q8 { return q8_ratio(a as word, b as word) }
    case %(q8 a, q8 b) -> q8 { return (a as word) % (b as word) as q8 }
    case <(q8 a, q8 b) -> bool { return (a as word) < (b as word) }
    case <<(q8 a, ubyte count) -> q8 { return (a as word) << count as q8 }
    case >>(q8 a, ubyte count) -> q8 { return (a as word) >> count as q8 }

    ; Only a literal operand converts, so each integer type needs its own cases.
    case *(q8 a, ubyte n) -> q8 { return (a as word) * n as q8 }
    case *(q8 a, byte n) -> q8 { return (a as word) * n as q8 }
    case *(q8 a, uword n) -> q8 { return (a as word) * (n as word) as q8 }
    case *(q8 a, word n) -> q8 { return (a as word) * n as q8 }
    case *(ubyte n, q8 a) -> q8 { return a * n }
    case *(byte n, q8 a) -> q8 { return a * n }
    case *(uword n, q8 a) -> q8 { return a * n }
    case *(word n, q8 a) -> q8 { return a * n }
    case /(q8 a, ubyte n) -> q8 { return (a as word) / n as q8 }
    case /(q8 a, byte n) -> q8 { return (a as word) / n as q8 }
    case /(q8 a, uword n) -> q8 { return (((a as word) as long) / n as word) as q8 }
    case /(q8 a, word n) -> q8 { return (a as word) / n as q8 }

    case +(q16 a, q16 b) -> q16 { return (a as long) + (b as long) as q16 }
    case -(q16 a, q16 b) -> q16 { return (a as long) - (b as long) as q16 }
    case -(q16 a) -> q16 { return -(a as long) as q16 }
    case /(q16 a, q16 b) -> q16 { return q16_ratio(a as long, b as long) }
    case %(q16 a, q16 b) -> q16 { return (a as long) % (b as long) as q16 }
    case <(q16 a, q16 b) -> bool { return (a as long) < (b as long) }
    case <<(q16 a, ubyte count) -> q16 { return (a as long) << count as q16 }
    case >>(q16 a, ubyte count) -> q16 { return (a as long) >> count as q16 }

    case *(q16 a, ubyte n) -> q16 { return (a as long) * n as q16 }
    case *(q16 a, byte n) -> q16 { return (a as long) * n as q16 }
    case *(q16 a, uword n) -> q16 { return (a as long) * n as q16 }
    case *(q16 a, word n) -> q16 { return (a as long) * n as q16 }
    case *(q16 a, long n) -> q16 { return (a as long) * n as q16 }
    case *(ubyte n, q16 a) -> q16 { return a * n }
    case *(byte n, q16 a) -> q16 { return a * n }
    case *(uword n, q16 a) -> q16 { return a * n }
    case *(word n, q16 a) -> q16 { return a * n }
    case *(long n, q16 a) -> q16 { return a * n }
    case /(q16 a, ubyte n) -> q16 { return (a as long) / n as q16 }
    case /(q16 a, byte n) -> q16 { return (a as long) / n as q16 }
    case /(q16 a, uword n) -> q16 { return (a as long) / n as q16 }
    case /(q16 a, word n) -> q16 { return (a as long) / n as q16 }
    case /(q16 a, long n) -> q16 { return (a as long) / n as q16 }

    ; The middle 32 bits of the 64-bit product, from the products of the halves.
    case *(q16 a, q16 b) -> q16 {
        long fraction = lsw(a as long)
        long lowest = fraction * lsw(b as long)
        return ((a as long) >> 16) * (b as long) + fraction * ((b as long) >> 16) + msw(lowest) as q16
    }

    case +(position a, position b) -> position {
        uword sum = (a.fraction as uword) + b.fraction
        return [a.whole + (b.whole + msb(sum)), lsb(sum)]
    }

    case -(position a, position b) -> position {
        uword difference = (a.fraction as uword) - b.fraction
        return [a.whole - b.whole + (msb(difference) as byte), lsb(difference)]
    }

    case +(position a, q8 b) -> position { return a + as_position(b) }
    case -(position a, q8 b) -> position { return a - as_position(b) }
    case -(position a) -> position { return position_of(0) - a }

    case <(position a, position b) -> bool {
        return a.whole < b.whole or (a.fraction < b.fraction and a.whole == b.whole)
    }

    private inline sub as_position(q8 value) -> position {
        return [(value as word) >> 8, lsb(value as word)]
    }

    case fmt.show(q8 value) { show_shortest(widen(value) as long, 256) }
    case fmt.show(q16 value) { show_shortest(value as long, 1) }
    case fmt.show(position value) { show_shortest(mklong2(value.whole as uword, mkword(value.fraction, 0)), 256) }

    ; A whole number as a q8.
    sub q8_of(byte whole) -> q8 {
        return (mkword(whole as ubyte, 0) as word) as q8
    }

    ; A whole number as a q16.
    sub q16_of(word whole) -> q16 {
        return mklong2(whole as uword, 0) as q16
    }

    ; A whole number as a position.
    sub position_of(word whole) -> position {
        return [whole, 0]
    }

    ; The quotient of two whole numbers as a q8.
    sub q8_ratio(word numerator, word denominator) -> q8 {
        return (((numerator as long) << 8) / denominator as word) as q8
    }

    ; The quotient of two whole numbers as a q16.
    sub q16_ratio(long numerator, long denominator) -> q16 {
        ; Long division makes the fraction. Twice the rest may overflow, but less the divisor it always fits.
        long rest = abs(numerator % denominator)
        long divisor = abs(denominator)
        uword fraction = 0
        repeat 16 {
            fraction <<= 1
            rest = (rest << 1) - divisor
            if rest >= 0
                fraction++
            else
                rest += divisor
        }
        long whole = (numerator / denominator) << 16
        if (numerator < 0) xor (denominator < 0)
            return whole - fraction as q16
        return whole + fraction as q16
    }

    ; A float as a q8, rounded towards zero.
    sub q8_of_float(float value) -> q8 {
        return (value * 256.0 as word) as q8
    }

    ; A float as a q16, rounded towards zero.
    sub q16_of_float(float value) -> q16 {
        return (value * 65536.0 as long) as q16
    }

    ; A q8 as a q16.
    sub widen(q8 value) -> q16 {
        return ((value as word) as long) << 8 as q16
    }

    ; A q16 as a q8, rounded down.
    sub narrow(q16 value) -> q8 {
        return ((value as long) >> 8 as word) as q8
    }

    ; The highest whole number that is not above a q8, a q16 or a position.
    overload floor(T value) -> word generic(T)

    case floor(q8 value) -> word { return msb(value as word) as byte }
    case floor(q16 value) -> word { return msw(value as long) as word }
    case floor(position value) -> word { return value.whole }

    ; The nearest whole number to a q8, a q16 or a position; a half goes up.
    overload round(T value) -> word generic(T)

    case round(q8 value) -> word { return floor(value) + (lsb(value as word) >> 7) }
    case round(q16 value) -> word { return floor(value) + (msb(lsw(value as long)) >> 7) }
    case round(position value) -> word { return value.whole + (value.fraction >> 7) }

    ; A q8, a q16 or a position as a float.
    overload to_float(T value) -> float generic(T)

    case to_float(q8 value) -> float { return ((value as word) as float) / 256.0 }
    case to_float(q16 value) -> float { return ((value as long) as float) / 65536.0 }
    case to_float(position value) -> float { return (value.whole as float) + (value.fraction as float) / 256.0 }

    ; Prints the fewest decimals that are nearer to the value than to its neighbours, which lie `spacing` 65536ths away.
    ; This is Steele and White's method. `rest` and `spacing` count in 131072ths of the digit just printed.
    private sub show_shortest(long bits, long spacing) {
        const long DIGIT = 131072
        if bits < 0 {
            txt.chrout('-')
            bits = -bits
        }
        txt.print_uw(msw(bits))
        txt.chrout('.')
        long rest = (lsw(bits) as long) << 1
        do {
            rest *= 10
            spacing *= 10
            ubyte digit = lsb(msw(rest)) >> 1
            rest &= DIGIT - 1
            bool is_last = rest < spacing or DIGIT - rest < spacing
            if is_last and rest > DIGIT / 2
                digit++
            txt.chrout('0' + digit)
        } until is_last
    }
}
