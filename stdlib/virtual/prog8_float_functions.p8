; The elementary functions of `floats`, computed by the host.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_host

floats {
    %option merge

    ; The largest integer that is not above a value.
    sub floor(float value) -> float {
        return prog8_host.floor(value)
    }

    ; The sine of an angle in radians.
    sub sin(float angle) -> float {
        return prog8_host.sin(angle)
    }

    ; The cosine of an angle in radians.
    sub cos(float angle) -> float {
        return prog8_host.cos(angle)
    }

    ; The tangent of an angle in radians.
    sub tan(float value) -> float {
        return prog8_host.tan(value)
    }

    ; The angle, from -π/2 to π/2, that has this tangent.
    sub atan(float value) -> float {
        return prog8_host.atan(value)
    }

    ; The natural logarithm.
    sub ln(float value) -> float {
        return prog8_host.ln(value)
    }

    ; The logarithm to base 2.
    sub log2(float value) -> float {
        return prog8_host.log2(value)
    }

    ; A value raised to a power, which must be an integer if the value is negative.
    sub pow(float value, float power) -> float {
        return prog8_host.pow(value, power)
    }
}
