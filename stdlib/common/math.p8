; Integer mathematics: random numbers, angles, interpolation and checksums.
%option no_symbol_prefixing, ignore_unused
%import prog8_trigonometry
%import prog8_crc32

math {
    ; The state of the random generator, an "X ABC" one.
    ubyte x1
    ubyte c1 = $c2
    ubyte a1 = $11
    ubyte b1 = $37

    ; That of the `_rom` routines, which starts as zeros.
    private ubyte rom_x, rom_c, rom_a, rom_b

    ; Restarts the random sequence; neither seed should be 0.
    asmsub rndseed(uword seed1 @AY, uword seed2 @R0) clobbers(A,Y) {
        x1 = lsb(seed1)
        c1 = msb(seed1)
        a1 = lsb(seed2)
        b1 = msb(seed2)
    }

    ; A random ubyte.
    asmsub rnd() clobbers(Y) -> ubyte @A {
        x1++
        a1 ^= x1 ^ c1
        b1 += a1
        ubyte half = b1 >> 1
        if_cs
            c1++
        c1 += half ^ a1
        return c1
    }

    ; A random uword.
    asmsub rndw() -> uword @AY {
        ubyte low = rnd()
        return mkword(b1, low)
    }

    ; A random number from 0 to n - 1.
    sub randrange(ubyte n) -> ubyte {
        return msb((rnd() as uword) * n)
    }

    ; A random number from 0 to n - 1.
    sub randrangew(uword n) -> uword {
        return msw(mul32(rndw(), n))
    }

    ; Restarts the sequence of the `_rom` routines.
    asmsub rndseed_rom(uword seed1 @AY, uword seed2 @R0) clobbers(A,Y) {
        rom_x = lsb(seed1)
        rom_c = msb(seed1)
        rom_a = lsb(seed2)
        rom_b = msb(seed2)
    }

    ; Like rnd, from a sequence of its own. Both work in a ROM.
    asmsub rnd_rom() clobbers(Y) -> ubyte @A {
        rom_x++
        rom_a ^= rom_x ^ rom_c
        rom_b += rom_a
        ubyte half = rom_b >> 1
        if_cs
            rom_c++
        rom_c += half ^ rom_a
        return rom_c
    }

    ; Like rndw, from the sequence of rnd_rom.
    asmsub rndw_rom() -> uword @AY {
        ubyte low = rnd_rom()
        return mkword(rom_b, low)
    }

    ; Like randrange, from the sequence of rnd_rom.
    sub randrange_rom(ubyte n) -> ubyte {
        return msb((rnd_rom() as uword) * n)
    }

    ; Like randrangew, from the sequence of rnd_rom.
    sub randrangew_rom(uword n) -> uword {
        return msw(mul32(rndw_rom(), n))
    }

    ; The distance between two ubytes.
    asmsub diff(ubyte v1 @A, ubyte v2 @Y) -> ubyte @A {
        return if v1 >= v2 then v1 - v2 else v2 - v1
    }

    ; The distance between two uwords.
    asmsub diffw(uword w1 @R0, uword w2 @AY) -> uword @AY {
        return if w1 >= w2 then w1 - w2 else w2 - w1
    }

    ; The number of the highest bit that is set; 0 for 0.
    asmsub log2(ubyte value @A) -> ubyte @Y {
        ubyte place = 7
        while value < 128 and place != 0 {
            value <<= 1
            place--
        }
        return place
    }

    ; The number of the highest bit that is set; 0 for 0.
    asmsub log2w(uword value @AY) -> ubyte @Y {
        if msb(value) == 0
            return log2(lsb(value))
        return log2(msb(value)) + 8
    }

    ; The greatest common divisor.
    sub gcd(uword a, uword b) -> uword {
        if a == 0 or b == 0
            return a | b

        ; Each turn halves a number, which is quicker than dividing. The difference of two odd ones is even.
        ubyte shared_twos = 0
        repeat {
            if lsb(a) & 1 == 0 {
                a >>= 1
                if lsb(b) & 1 == 0 {
                    b >>= 1
                    shared_twos++
                }
            } else if lsb(b) & 1 == 0 {
                b >>= 1
            } else if a < b {
                b = (b - a) >> 1
            } else {
                a = (a - b) >> 1
                if a == 0
                    return b << shared_twos
            }
        }
    }

    ; All 32 bits of a product.
    sub mul32(uword a, uword b) -> long {
        return (a as long) * b
    }

    private uword @scratch last_upper

    ; A product that mul16_last_upper can see. A program that calls that has its uword multiplications done here.
    sub multiply_keeping_upper(uword a, uword b) -> uword {
        long product = mul32(a, b)
        last_upper = msw(product)
        return lsw(product)
    }

    ; The upper 16 bits of the last product of two uwords.
    asmsub mul16_last_upper() -> uword @AY {
        return last_upper
    }

    ; The value `t` of the way from v0 to v1, where 255 is all the way.
    sub lerp(ubyte v0, ubyte v1, ubyte t) -> ubyte {
        ubyte distance = msb((diff(v0, v1) as uword) * t + 255)
        return if v1 >= v0 then v0 + distance else v0 - distance
    }

    ; The value `t` of the way from v0 to v1, where 65535 is all the way.
    sub lerpw(uword v0, uword v1, uword t) -> uword {
        uword distance = msw(mul32(diffw(v0, v1), t) + 65535)
        return if v1 >= v0 then v0 + distance else v0 - distance
    }

    ; Maps `v` from the input range to the output range. The result is too far by up to inputMax / 256 steps of the
    ; input.
    sub interpolate(ubyte v, ubyte inputMin, ubyte inputMax, ubyte outputMin, ubyte outputMax) -> ubyte {
        ubyte span = diff(inputMax, inputMin)
        if span == 0
            return outputMin

        ; The part of the way, in 256ths. Rounding it up must not lead past the end.
        ubyte offset = if inputMax > inputMin then v - inputMin else inputMin - v
        uword part = mkword(offset, inputMax) / span
        if part > 256 and offset <= span
            part = 256
        ubyte distance = msb(part * diff(outputMax, outputMin))
        return if outputMax >= outputMin then outputMin + distance else outputMin - distance
    }

    ; The CRC-16 of a buffer with polynomial $1021: XMODEM's for 0 and 0, IBM-3740's for $ffff and 0.
    sub crc16(^^ubyte data @holds(length), uword length, uword initvalue, uword xorout) -> uword {
        repeat length {
            ubyte mixed = @(data) ^ msb(initvalue)
            mixed ^= mixed >> 4
            initvalue = mkword(lsb(initvalue) ^ mixed << 4 ^ mixed >> 3, mixed ^ mixed << 5)
            data++
        }
        return initvalue ^ xorout
    }

    ; Starts a CRC-16, which is kept in cx16.r15.
    sub crc16_start(uword initvalue) {
        cx16.r15 = initvalue
    }

    ; Adds a byte to the CRC-16.
    asmsub crc16_update(ubyte value @A) {
        value ^= cx16.r15H
        value ^= value >> 4
        cx16.r15H = value >> 3 ^ cx16.r15L ^ value << 4
        cx16.r15L = value << 5 ^ value
    }

    ; The CRC-16 of the bytes added.
    inline sub crc16_end(uword xorout) -> uword {
        return cx16.r15 ^ xorout
    }

    ; The CRC-32 of a buffer, as in ZIP files. Changes cx16.r14 and r15.
    sub crc32(^^ubyte data @holds(length), uword length) -> long {
        crc32_start()
        repeat length {
            crc32_update(@(data))
            data++
        }
        return crc32_end()
    }

    ; Starts a CRC-32, which is kept in cx16.r14 and r15.
    sub crc32_start() {
        cx16.r14 = $ffff
        cx16.r15 = $ffff
    }

    ; The CRC-32 of the bytes added, which is also left in cx16.r15 (high) and r14 (low).
    asmsub crc32_end() -> long @R14R15 {
        cx16.r14 ^= $ffff
        cx16.r15 ^= $ffff
        return mklong2(cx16.r15, cx16.r14)
    }
}
