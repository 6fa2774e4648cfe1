; The part of `floats` that is the same for every format.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_float
%import prog8_float_functions
%import prog8_float_print
%import prog8_float_text

sys {
    %option merge

    const float MAX_FLOAT = prog8_float.LARGEST
    const float MIN_FLOAT = -prog8_float.LARGEST
}

txt {
    %option merge

    alias print_f = floats.print
}

math {
    %option merge

    alias lerpf = floats.lerp
    alias lerpf_fast = floats.lerp_fast
    alias interpolatef = floats.interpolate
}

floats {
    %option merge

    const float π = 3.141592653589793
    const float PI = 3.141592653589793
    const float TWOPI = 6.283185307179586
    const float E = 2.718281828459045
    const float EPSILON = prog8_float.SMALLEST

    ; The nearest integer; halves go up.
    asmsub round(float value @FAC1) -> float @FAC1 {
        float below = floor(value)
        return if value - below >= 0.5 then below + 1.0 else below
    }

    ; The smallest integer that is not below a value.
    asmsub ceil(float value @FAC1) -> float @FAC1 {
        return 0.0 - floor(-value)
    }

    ; The remainder of a division, with the sign of the divisor.
    sub mod(float value, float divisor) -> float {
        return value - floor(value / divisor) * divisor
    }

    ; The value in its normal form, which every result of this library already has.
    asmsub normalize(float value @FAC1) -> float @FAC1 {
        return value
    }

    ; The smaller of two values.
    sub minf(float f1, float f2) -> float {
        return if f2 > f1 then f1 else f2
    }

    ; The larger of two values.
    sub maxf(float f1, float f2) -> float {
        return if f2 < f1 then f1 else f2
    }

    ; The value, or the nearest limit if it lies outside them.
    sub clampf(float value, float minimum, float maximum) -> float {
        if maximum < value
            return maximum
        return if value < minimum then minimum else value
    }

    ; Degrees to radians.
    asmsub rad(float angle @FAC1) -> float @FAC1 {
        return angle * 0.017453292519943295
    }

    ; Radians to degrees.
    asmsub deg(float angle @FAC1) -> float @FAC1 {
        return angle * 57.29577951308232
    }

    ; The cotangent.
    sub cot(float value) -> float {
        return 1.0 / tan(value)
    }

    ; The secant.
    sub secant(float value) -> float {
        return 1.0 / cos(value)
    }

    ; The cosecant.
    sub csc(float value) -> float {
        return 1.0 / sin(value)
    }

    ; The angle of the point x, y, from 0 to 2π.
    sub atan2(float y, float x) -> float {
        ; This finds the line through the point. The sign of x, or on the y axis that of y, tells which half it is on.
        float angle = PI / 2.0
        if x != 0.0
            angle = atan(y / x)
        else
            x = y
        if x == 0.0
            return 0.0
        if x < 0.0
            angle += PI
        else if angle < 0.0
            angle += TWOPI
        return angle
    }

    ; The value `t` of the way from v0 to v1; exactly v1 when `t` is 1.
    sub lerp(float v0, float v1, float t) -> float {
        return (1.0 - t) * v0 + t * v1
    }

    ; Like lerp with one multiplication, and not always exactly v1 when `t` is 1.
    sub lerp_fast(float v0, float v1, float t) -> float {
        return v0 + t * (v1 - v0)
    }

    ; Maps `v` from the input range to the output range.
    sub interpolate(float v, float inputMin, float inputMax, float outputMin, float outputMax) -> float {
        if inputMax == inputMin
            return outputMin
        return lerp_fast(outputMin, outputMax, (v - inputMin) / (inputMax - inputMin))
    }

    private long random_state = $2545f491           ; of Marsaglia's 32-bit xorshift generator

    ; A random number from 0 up to 1. The sequence is the same on every machine.
    sub rnd() -> float {
        random_state ^= random_state << 13
        random_state ^= random_state >> 17 & $7fff
        random_state ^= random_state << 5
        return ((random_state >> 8 & $ffffff) as float) * (1.0 / 16777216.0)
    }

    ; Restarts the random sequence; the seed's sign does not matter.
    asmsub rndseed(float seed @FAC1) {
        ubyte steps = 0
        seed = abs(seed)
        while steps != 255 and (seed >= 65536.0 or seed < 32768.0) {
            seed *= if seed >= 65536.0 then 0.5 else 2.0
            steps++
        }
        random_state = ((seed * 128.0 as long) << 8) + steps
        repeat 4
            void rnd()
    }
}
