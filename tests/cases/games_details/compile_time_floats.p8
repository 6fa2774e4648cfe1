; targets: virtual c64 qemu68k
; expected from: the specification, by which a constant has the bits that the same call gives at run time
; Each operation sums the bytes of its results for many operands, which include halfway cases and cancellations.
%import floats
%import fmt
%zeropage basicsafe

main {
    const long[] sums = [checksum(operation) for operation in 0 to 15]
    const float[] sines = [sine(n) for n in 0 to 15]

    sub start() {
        ubyte differences
        for operation in 0 to 15 {
            if checksum(operation) != sums[operation] or sine(operation) != sines[operation] {
                fmt.line(operation)
                differences++
            }
        }
        fmt.line(differences)
    }

    sub sine(ubyte n) -> float { return floats.sin(n * 0.41) }

    sub checksum(ubyte operation) -> long {
        long state = 12345
        long sum = 0
        repeat (if operation < 8 then 120 else 12) {
            float result = apply(operation, operand(), operand())
            for offset in 0 to sizeof(float) - 1
                sum = sum * 31 + @(&result + offset)
        }
        return sum

        sub operand() -> float {
            state = state * 1103515245 + 12345
            return ((state >> (lsb(state >> 8) & 15) | 1) as float) / (1 + msb(state) % 3 * 255.5)
        }
    }

    sub apply(ubyte operation, float a, float b) -> float {
        when operation {
            0 -> return a + b
            1 -> return a - b
            2 -> return a * b
            3 -> return a / b
            4 -> return sqrt(abs(a))
            5 -> return (a * 8.0 as long) as float
            6 -> return if a <= b then -a else a * 0.0
            7 -> return floats.round(a / 4096.0) + floats.ceil(b)
            8 -> return floats.cos(a / b)
            9 -> return floats.tan(a / b)
            10 -> return floats.atan2(a, b)
            11 -> return floats.ln(abs(a))
            12 -> return floats.log2(abs(b))
            13 -> return floats.pow(abs(a), 0.37)
            14 -> return a * 1e30 * b * 1e-30
            else -> return a * 1e-30 * 1e-15 / abs(b) * 1e9
        }
    }
}
