; Where this machine's ROM has the routines that prog8_rom_math.p8 describes.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_rom_math

prog8_rom_math {
    %option merge

    extsub $fe18 = add(float first @FAC1, float other @AY) -> float @FAC1
    extsub $fe12 = subtract_from(float first @FAC1, float other @AY) -> float @FAC1
    extsub $fe1e = multiply(float first @FAC1, float other @AY) -> float @FAC1
    extsub $fe24 = divide_into(float first @FAC1, float other @AY) -> float @FAC1
    extsub $fe15 = subtract_from_second(float first @FAC1) -> float @FAC1
    extsub $fe1b = add_second(float first @FAC1) -> float @FAC1
    extsub $fe21 = multiply_second(float first @FAC1) -> float @FAC1
    extsub $fe27 = divide_into_second(float first @FAC1) -> float @FAC1
    extsub $fe54 = compare(float first @FAC1, float other @AY) -> byte @A
    extsub $fe51 = sign(float first @FAC1) -> byte @A
    extsub $fe6c = rounded(float first @FAC1) -> float @FAC1
    extsub $fe81 = copy_to_second(float first @FAC1)
    extsub $fe6f = add_half(float first @FAC1) -> float @FAC1
    extsub $fe7b = times_ten(float first @FAC1) -> float @FAC1
    extsub $fe33 = negate(float first @FAC1) -> float @FAC1
    extsub $fe4e = absolute(float first @FAC1) -> float @FAC1
    extsub $fe30 = square_root(float first @FAC1) -> float @FAC1

    extsub $fe87 = from_byte(byte value @A) -> float @FAC1
    extsub $fe03 = from_word(ubyte low @Y, ubyte high @A) -> float @FAC1
    extsub $fe8d = truncate_positive(float first @FAC1)
    extsub $fe0f = from_mantissa()
    extsub $fe78 = negate_mantissa()

    extsub $fe42 = sin(float first @FAC1) -> float @FAC1
    extsub $fe3f = cos(float first @FAC1) -> float @FAC1
    extsub $fe45 = tan(float first @FAC1) -> float @FAC1
    extsub $fe48 = atan(float first @FAC1) -> float @FAC1
    extsub $fe2a = ln(float first @FAC1) -> float @FAC1
    extsub $fe2d = floor(float first @FAC1) -> float @FAC1
    extsub $fe75 = normalize(float first @FAC1) -> float @FAC1
    extsub $fe39 = pow(float base @FAC2, float power @FAC1) -> float @FAC1

    private const ubyte ROUNDING_BYTE = floats.FAC_ADDR + 14

    ; The ROM goes by the flags: a positive number draws the next value.
    inline asmsub rnd() -> float @FAC1 {
        %asm {{
            lda  #1
            jsr  floats.RND
        }}
    }

    private inline asmsub restart_random(float seed @FAC1) {
        %asm {{
            lda  #$ff
            jsr  floats.RND
        }}
    }

    private inline asmsub accumulator() -> float @FAC1 {
        %asm {{
        }}
    }

    ; This takes the steps of the ROM's VAL, and so gets its digits. VAL itself needs BASIC's part of zero page, and copies
    ; each text to ever lower addresses of what BASIC takes for free memory, which in time overwrites variables.
    asmsub parse(str value @AY) -> float @FAC1 {
        alias reader = prog8_float_reader
        reader.open(value)
        floats.ZEROFC()

        ubyte bits = reader.prefix_bits()
        while bits != 0 {
            ubyte digit = reader.next_digit()
            if digit >> bits != 0
                return accumulator()
            if @(floats.FAC_ADDR) != 0
                @(floats.FAC_ADDR) += bits
            floats.FINLOG(digit as byte)
        }

        bool negative = reader.read_sign()
        byte tens = 0
        byte place = 0                       ; -1 after the point
        repeat {
            if reader.current - '0' < 10 {
                floats.MUL10()
                floats.FINLOG(reader.current - '0' as byte)
                tens += place
            } else if reader.current == '.' and place == 0 {
                place = -1
            } else {
                break
            }
            reader.advance()
        }

        tens += reader.read_exponent()
        while tens < 0 {
            floats.DIV10()
            tens++
        }
        repeat tens as ubyte
            floats.MUL10()
        if negative
            floats.NEGOP()
        return accumulator()
    }
}
