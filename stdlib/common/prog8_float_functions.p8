; The elementary functions of `floats`, for formats of up to 32 bits of precision. Each reduces its argument to a short
; range and evaluates a polynomial there, one that interpolates the function at Chebyshev nodes.
%option enable_floats, no_symbol_prefixing, ignore_unused

floats {
    %option merge

    ; Coefficients, highest power first, of polynomials in the square of the argument (for powers of two, in itself).
    private float[] sine_terms = [
        2.724836477304e-06, -0.0001984007466574, 0.008333331852311, -0.166666666638
    ]
    private float[] cosine_terms = [
        -2.723551457692e-07, 2.479984459244e-05, -0.001388888503309, 0.04166666663679, -0.4999999999996
    ]
    private float[] arctangent_terms = [
        -0.03274046896838, 0.06691303998756, -0.08932458295316, 0.1109779975442, -0.1428517226323, 0.1999999162809,
        -0.3333333331202
    ]
    private float[] logarithm_terms = [
        0.1936527842176, 0.2219126559917, 0.2857175666815, 0.3999999878688, 0.6666666666738
    ]
    private float[] power_terms = [
        1.325151633029e-06, 1.530472671575e-05, 0.0001540347294302, 0.001333347523538, 0.009618129136936,
        0.05550410908779, 0.2402265069589, 0.6931471805566
    ]

    private sub polynomial(float argument, ^^float terms, ubyte count) -> float {
        float sum = terms^^
        repeat count - 1 {
            terms++
            sum = sum * argument + terms^^
        }
        return sum
    }

    ; The largest integer that is not above a value.
    asmsub floor(float value @FAC1) -> float @FAC1 {
        if prog8_float.exponent(value) >= prog8_float.PRECISION
            return value
        float whole = value as long as float
        return if value < whole then whole - 1.0 else whole
    }

    private sub nearest_long(float value) -> long {
        return value + (if prog8_float.is_negative(value) then -0.5 else 0.5) as long
    }

    private float @scratch rest_angle                ; from -π/4 to π/4

    ; Splits an angle into quarter turns and rest_angle. π/2 is taken off in pieces whose multiples are exact.
    private sub reduce(float angle) -> ubyte {
        float[] quarter_turn = [
            1.57080078125, -4.453584551811218e-06, -8.706138032721356e-10, 6.223372171896613e-14
        ]
        repeat 8 {
            if prog8_float.exponent(angle) > 30
                angle = mod(angle, TWOPI)
        }
        long quarters = nearest_long(angle * 0.6366197723675814)
        if quarters != 0 {
            float count = quarters as float
            for piece in 0 to len(quarter_turn) - 1
                angle -= count * quarter_turn[piece]
        }
        rest_angle = angle
        return lsb(quarters)
    }

    ; The sine of rest_angle plus a number of quarter turns.
    private sub turned_sine(ubyte quarters) -> float {
        float square = rest_angle * rest_angle
        float result
        if quarters & 1 == 0
            result = polynomial(square, &sine_terms, len(sine_terms)) * square * rest_angle + rest_angle
        else
            result = polynomial(square, &cosine_terms, len(cosine_terms)) * square + 1.0
        return if quarters & 2 == 0 then result else -result
    }

    ; The sine of an angle in radians.
    asmsub sin(float angle @FAC1) -> float @FAC1 {
        return turned_sine(reduce(angle))
    }

    ; The cosine of an angle in radians.
    asmsub cos(float angle @FAC1) -> float @FAC1 {
        return turned_sine(reduce(angle) + 1)
    }

    ; The tangent of an angle in radians.
    asmsub tan(float value @FAC1) -> float @FAC1 {
        ubyte quarters = reduce(value)
        return turned_sine(quarters) / turned_sine(quarters + 1)
    }

    ; The angle, from -π/2 to π/2, that has this tangent.
    asmsub atan(float value @FAC1) -> float @FAC1 {
        float tangent = abs(value)
        float base = 0.0
        if tangent > 2.0 {
            base = PI / 2.0
            tangent = -1.0 / tangent
        } else if tangent > 0.5 {
            base = PI / 4.0
            tangent = (tangent - 1.0) / (tangent + 1.0)
        }
        float square = tangent * tangent
        float angle = polynomial(square, &arctangent_terms, len(arctangent_terms)) * square * tangent + tangent + base
        return if prog8_float.is_negative(value) then -angle else angle
    }

    ; A positive value is 2^log_power * (1 + log_excess). With s = log_ratio = log_excess / (2 + log_excess),
    ; the logarithm of the second factor is s * (2 + log_series).
    private float @scratch log_power, log_excess, log_ratio, log_series

    private sub split_logarithm(float value) {
        word power = prog8_float.exponent(value)
        if msw(prog8_float.mantissa(value)) < $b505             ; below the square root of a half
            power--
        log_power = power as float
        log_excess = prog8_float.scale(value, -power) - 1.0
        log_ratio = log_excess / (log_excess + 2.0)
        float square = log_ratio * log_ratio
        log_series = polynomial(square, &logarithm_terms, len(logarithm_terms)) * square
    }

    ; The logarithm of a value's second factor, or of the whole of a value that has no ordinary logarithm.
    private sub fraction_logarithm(float value) -> float {
        log_power = 0.0
        if prog8_float.is_negative(value)
            return prog8_float.undefined()
        if value == 0.0
            return prog8_float.scale(-1.0, 999)
        if not prog8_float.is_finite(value)
            return value
        split_logarithm(value)
        return log_excess - log_ratio * (log_excess - log_series)
    }

    ; The natural logarithm.
    asmsub ln(float value @FAC1) -> float @FAC1 {
        const float LN2_UPPER = 0.693359375
        float part = fraction_logarithm(value)
        return part + log_power * -0.00021219444005469057 + log_power * LN2_UPPER
    }

    private const float LOG2_E = 1.4426950408889634

    ; The logarithm to base 2.
    asmsub log2(float value @FAC1) -> float @FAC1 {
        float part = fraction_logarithm(value) * LOG2_E
        return part + log_power
    }

    ; A value raised to a power, which must be an integer if the value is negative.
    asmsub pow(float base @FAC2, float power @FAC1) -> float @FAC1 {
        if power == 0.0
            return 1.0
        bool whole = floor(power) == power
        if whole and power > 0.0 and power <= 32.0 and multiplies_well(base, power as ubyte)
            return repeated_product(base, power as ubyte)
        if base == 0.0 or not prog8_float.is_finite(base)
            return if power < 0.0 then 1.0 / base else base
        float result = general_power(abs(base), power)
        if not prog8_float.is_negative(base)
            return result
        if not whole
            return prog8_float.undefined()
        return if lsb(power as long) & 1 == 0 then result else -result
    }

    ; Whether few of the multiplications for this power are rounded, so that an exact result stays exact.
    private sub multiplies_well(float base, ubyte power) -> bool {
        if power <= 3 or base == 0.0
            return true
        long bits = prog8_float.mantissa(base) << 1
        ubyte room = prog8_float.PRECISION
        while bits != 0 {
            if room < power
                return false
            room -= power
            bits <<= 1
        }
        return true
    }

    private sub repeated_product(float base, ubyte power) -> float {
        float product = base
        repeat power - 1
            product *= base
        return product
    }

    ; 2^(power * log2(base)). The exponent is kept as an exact upper part and a small lower one, because its error
    ; counts as many times as it is large.
    private sub general_power(float base, float power) -> float {
        const float LOG2_E_UPPER = 1.4423828125
        split_logarithm(base)
        float ratio = prog8_float.upper_half(log_ratio)
        float upper = prog8_float.upper_half(log_excess)
        float lower = (log_excess - (ratio + ratio) - ratio * upper - ratio * (log_excess - upper)) / (log_excess + 2.0)
        ratio += ratio
        lower = (lower + lower + log_ratio * log_series) * LOG2_E + ratio * 0.0003122283889634074
        ratio *= LOG2_E_UPPER
        upper = prog8_float.upper_half(log_power + ratio + lower)
        lower += log_power - upper + ratio

        float factor = prog8_float.upper_half(power)
        lower = lower * power + (power - factor) * upper
        upper *= factor
        if prog8_float.exponent(upper) > 8
            return prog8_float.scale(1.0, if prog8_float.is_negative(upper) then -999 else 999)
        word twos = nearest_long(upper + lower) as word
        lower += upper - (twos as float)
        return prog8_float.scale(polynomial(lower, &power_terms, len(power_terms)) * lower + 1.0, twos)
    }
}
