; The part of `math` that deals with angles. Angles grow from the x axis towards the y axis.
%option no_symbol_prefixing, ignore_unused

math {
    %option merge

    ; 127 sin and 128 + 127.5 sin, cut to integers, in 256 steps and in steps of two degrees up to 450. As in Prog8, the
    ; unsigned ones are 127 after a whole turn, which only the cosines see.
    private byte[256] signed_sines = [
        0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36, 39, 42, 45, 48, 51, 54, 57, 59, 62, 65, 67, 70, 73, 75, 78, 80,
        82, 85, 87, 89, 91, 94, 96, 98, 100, 102, 103, 105, 107, 108, 110, 112, 113, 114, 116, 117, 118, 119, 120, 121,
        122, 123, 123, 124, 125, 125, 126, 126, 126, 126, 126, 127, 126, 126, 126, 126, 126, 125, 125, 124, 123, 123,
        122, 121, 120, 119, 118, 117, 116, 114, 113, 112, 110, 108, 107, 105, 103, 102, 100, 98, 96, 94, 91, 89, 87, 85,
        82, 80, 78, 75, 73, 70, 67, 65, 62, 59, 57, 54, 51, 48, 45, 42, 39, 36, 33, 30, 27, 24, 21, 18, 15, 12, 9, 6, 3,
        0, -3, -6, -9, -12, -15, -18, -21, -24, -27, -30, -33, -36, -39, -42, -45, -48, -51, -54, -57, -59, -62, -65,
        -67, -70, -73, -75, -78, -80, -82, -85, -87, -89, -91, -94, -96, -98, -100, -102, -103, -105, -107, -108, -110,
        -112, -113, -114, -116, -117, -118, -119, -120, -121, -122, -123, -123, -124, -125, -125, -126, -126, -126,
        -126, -126, -127, -126, -126, -126, -126, -126, -125, -125, -124, -123, -123, -122, -121, -120, -119, -118,
        -117, -116, -114, -113, -112, -110, -108, -107, -105, -103, -102, -100, -98, -96, -94, -91, -89, -87, -85, -82,
        -80, -78, -75, -73, -70, -67, -65, -62, -59, -57, -54, -51, -48, -45, -42, -39, -36, -33, -30, -27, -24, -21,
        -18, -15, -12, -9, -6, -3
    ]
    private ubyte[256] unsigned_sines = [
        128, 131, 134, 137, 140, 143, 146, 149, 152, 155, 158, 162, 165, 167, 170, 173, 176, 179, 182, 185, 188, 190,
        193, 196, 198, 201, 203, 206, 208, 211, 213, 215, 218, 220, 222, 224, 226, 228, 230, 232, 234, 235, 237, 238,
        240, 241, 243, 244, 245, 246, 248, 249, 250, 250, 251, 252, 253, 253, 254, 254, 254, 255, 255, 255, 255, 255,
        255, 255, 254, 254, 254, 253, 253, 252, 251, 250, 250, 249, 248, 246, 245, 244, 243, 241, 240, 238, 237, 235,
        234, 232, 230, 228, 226, 224, 222, 220, 218, 215, 213, 211, 208, 206, 203, 201, 198, 196, 193, 190, 188, 185,
        182, 179, 176, 173, 170, 167, 165, 162, 158, 155, 152, 149, 146, 143, 140, 137, 134, 131, 128, 124, 121, 118,
        115, 112, 109, 106, 103, 100, 97, 93, 90, 88, 85, 82, 79, 76, 73, 70, 67, 65, 62, 59, 57, 54, 52, 49, 47, 44,
        42, 40, 37, 35, 33, 31, 29, 27, 25, 23, 21, 20, 18, 17, 15, 14, 12, 11, 10, 9, 7, 6, 5, 5, 4, 3, 2, 2, 1, 1, 1,
        0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 5, 6, 7, 9, 10, 11, 12, 14, 15, 17, 18, 20, 21, 23, 25, 27, 29, 31,
        33, 35, 37, 40, 42, 44, 47, 49, 52, 54, 57, 59, 62, 65, 67, 70, 73, 76, 79, 82, 85, 88, 90, 93, 97, 100, 103,
        106, 109, 112, 115, 118, 121, 124
    ]
    private byte[225] signed_degree_sines = [
        0, 4, 8, 13, 17, 22, 26, 30, 35, 39, 43, 47, 51, 55, 59, 63, 67, 71, 74, 78, 81, 84, 88, 91, 94, 97, 100, 102,
        105, 107, 109, 112, 114, 116, 117, 119, 120, 122, 123, 124, 125, 125, 126, 126, 126, 127, 126, 126, 126, 125,
        125, 124, 123, 122, 120, 119, 117, 116, 114, 112, 109, 107, 105, 102, 100, 97, 94, 91, 88, 84, 81, 78, 74, 71,
        67, 63, 59, 55, 51, 47, 43, 39, 35, 30, 26, 22, 17, 13, 8, 4, 0, -4, -8, -13, -17, -22, -26, -30, -35, -39, -43,
        -47, -51, -55, -59, -63, -67, -71, -74, -78, -81, -84, -88, -91, -94, -97, -100, -102, -105, -107, -109, -112,
        -114, -116, -117, -119, -120, -122, -123, -124, -125, -125, -126, -126, -126, -127, -126, -126, -126, -125,
        -125, -124, -123, -122, -120, -119, -117, -116, -114, -112, -109, -107, -105, -102, -100, -97, -94, -91, -88,
        -84, -81, -78, -74, -71, -67, -63, -59, -55, -51, -47, -43, -39, -35, -30, -26, -22, -17, -13, -8, -4, 0, 4, 8,
        13, 17, 22, 26, 30, 35, 39, 43, 47, 51, 55, 59, 63, 67, 71, 74, 78, 81, 84, 88, 91, 94, 97, 100, 102, 105, 107,
        109, 112, 114, 116, 117, 119, 120, 122, 123, 124, 125, 125, 126, 126, 126
    ]
    private ubyte[225] unsigned_degree_sines = [
        128, 132, 136, 141, 145, 150, 154, 158, 163, 167, 171, 175, 179, 183, 187, 191, 195, 199, 202, 206, 209, 213,
        216, 219, 222, 225, 228, 231, 233, 236, 238, 240, 242, 244, 246, 247, 249, 250, 251, 252, 253, 254, 254, 255,
        255, 255, 255, 255, 254, 254, 253, 252, 251, 250, 249, 247, 246, 244, 242, 240, 238, 236, 233, 231, 228, 225,
        222, 219, 216, 213, 209, 206, 202, 199, 195, 191, 187, 183, 179, 175, 171, 167, 163, 158, 154, 150, 145, 141,
        136, 132, 128, 123, 119, 114, 110, 105, 101, 97, 92, 88, 84, 80, 76, 72, 68, 64, 60, 56, 53, 49, 46, 42, 39, 36,
        33, 30, 27, 24, 22, 19, 17, 15, 13, 11, 9, 8, 6, 5, 4, 3, 2, 1, 1, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 5, 6, 8, 9, 11,
        13, 15, 17, 19, 22, 24, 27, 30, 33, 36, 39, 42, 46, 49, 53, 56, 60, 64, 68, 72, 76, 80, 84, 88, 92, 97, 101,
        105, 110, 114, 119, 123, 127, 132, 136, 141, 145, 150, 154, 158, 163, 167, 171, 175, 179, 183, 187, 191, 195,
        199, 202, 206, 209, 213, 216, 219, 222, 225, 228, 231, 233, 236, 238, 240, 242, 244, 246, 247, 249, 250, 251,
        252, 253, 254, 254, 255, 255
    ]

    ; The sine, from -127 to 127, of an angle in 256ths of a turn.
    asmsub sin8(ubyte angle @A) clobbers(Y) -> byte @A {
        return signed_sines[angle]
    }

    ; The cosine, from -127 to 127, of an angle in 256ths of a turn.
    asmsub cos8(ubyte angle @A) clobbers(Y) -> byte @A {
        return signed_sines[angle + 64]
    }

    ; The sine, from 0 to 255, of an angle in 256ths of a turn.
    asmsub sin8u(ubyte angle @A) clobbers(Y) -> ubyte @A {
        return unsigned_sines[angle]
    }

    ; The cosine, from 0 to 255, of an angle in 256ths of a turn.
    asmsub cos8u(ubyte angle @A) clobbers(Y) -> ubyte @A {
        ubyte place = angle + 64
        return if place == 0 then 127 else unsigned_sines[place]
    }

    ; The sine, from -127 to 127, of an angle from 0 to 179 in steps of two degrees.
    asmsub sinr8(ubyte radians @A) clobbers(Y) -> byte @A {
        return signed_degree_sines[radians]
    }

    ; The cosine, from -127 to 127, of an angle from 0 to 179 in steps of two degrees.
    asmsub cosr8(ubyte radians @A) clobbers(Y) -> byte @A {
        return signed_degree_sines[radians + 45]
    }

    ; The sine, from 0 to 255, of an angle from 0 to 179 in steps of two degrees.
    asmsub sinr8u(ubyte radians @A) clobbers(Y) -> ubyte @A {
        return unsigned_degree_sines[radians]
    }

    ; The cosine, from 0 to 255, of an angle from 0 to 179 in steps of two degrees.
    asmsub cosr8u(ubyte radians @A) clobbers(Y) -> ubyte @A {
        return unsigned_degree_sines[radians + 45]
    }

    ; 32 log2 n, rounded down, and 223 for 128. Then the angles whose tangent is 2 to the power of -(n + 1) / 32,
    ; rounded down, as far as they are not 0.
    private ubyte[256] logarithms = [
        0, 0, 32, 50, 64, 74, 82, 89, 96, 101, 106, 110, 114, 118, 121, 125, 128, 130, 133, 135, 138, 140, 142, 144,
        146, 148, 150, 152, 153, 155, 157, 158, 160, 161, 162, 164, 165, 166, 167, 169, 170, 171, 172, 173, 174, 175,
        176, 177, 178, 179, 180, 181, 182, 183, 184, 185, 185, 186, 187, 188, 189, 189, 190, 191, 192, 192, 193, 194,
        194, 195, 196, 196, 197, 198, 198, 199, 199, 200, 201, 201, 202, 202, 203, 204, 204, 205, 205, 206, 206, 207,
        207, 208, 208, 209, 209, 210, 210, 211, 211, 212, 212, 213, 213, 213, 214, 214, 215, 215, 216, 216, 217, 217,
        217, 218, 218, 219, 219, 219, 220, 220, 221, 221, 221, 222, 222, 222, 223, 223, 223, 224, 224, 225, 225, 225,
        226, 226, 226, 227, 227, 227, 228, 228, 228, 229, 229, 229, 230, 230, 230, 231, 231, 231, 231, 232, 232, 232,
        233, 233, 233, 234, 234, 234, 234, 235, 235, 235, 236, 236, 236, 236, 237, 237, 237, 237, 238, 238, 238, 238,
        239, 239, 239, 239, 240, 240, 240, 241, 241, 241, 241, 241, 242, 242, 242, 242, 243, 243, 243, 243, 244, 244,
        244, 244, 245, 245, 245, 245, 245, 246, 246, 246, 246, 247, 247, 247, 247, 247, 248, 248, 248, 248, 249, 249,
        249, 249, 249, 250, 250, 250, 250, 250, 251, 251, 251, 251, 251, 252, 252, 252, 252, 252, 253, 253, 253, 253,
        253, 253, 254, 254, 254, 254, 254, 255, 255, 255, 255, 255
    ]
    private ubyte[171] octant_angles = [
        31, 31, 30, 30, 29, 29, 28, 28, 28, 27, 27, 26, 26, 25, 25, 25, 24, 24, 23, 23, 23, 22, 22, 21, 21, 21, 20, 20,
        19, 19, 19, 18, 18, 18, 17, 17, 17, 16, 16, 16, 15, 15, 15, 14, 14, 14, 14, 13, 13, 13, 13, 12, 12, 12, 12, 11,
        11, 11, 11, 10, 10, 10, 10, 9, 9, 9, 9, 9, 8, 8, 8, 8, 8, 8, 7, 7, 7, 7, 7, 7, 6, 6, 6, 6, 6, 6, 6, 6, 5, 5, 5,
        5, 5, 5, 5, 5, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 2, 2, 2, 2, 2, 2, 2, 2,
        2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
        1, 1, 1, 1, 1, 1
    ]

    ; The angle from the first point to the second, in 256ths of a turn. It is rough where they are only a few steps
    ; apart.
    asmsub atan2(ubyte x1 @R0, ubyte y1 @R1, ubyte x2 @R2, ubyte y2 @R3) -> ubyte @A {
        ; Each mirroring of the first octant flips some bits of the angle. A distance in the positive direction counts
        ; one less.
        ubyte flips = 127
        ubyte across = x1 - x2
        if x1 < x2 {
            across = ~across
            flips = 0
        }
        ubyte down = y1 - y2
        if y1 < y2
            down = ~down
        else
            flips = ~flips
        across = logarithms[across]
        down = logarithms[down]
        ubyte ratio = across - down
        if across < down {
            ratio = ~ratio
            flips ^= 63
        }
        return if ratio < len(octant_angles) then octant_angles[ratio] ^ flips else flips
    }

    ; The direction from the first point to the second, from 0 to 23.
    sub direction(ubyte x1, ubyte y1, ubyte x2, ubyte y2) -> ubyte {
        return heading(x1, y1, x2, y2)
    }

    ; The direction from the first point to the second, from 0 to 23, for signed coordinates.
    sub direction_sc(byte x1, byte y1, byte x2, byte y2) -> ubyte {
        return heading(x1, y1, x2, y2)
    }

    private inline sub heading(T x1, T y1, T x2, T y2) -> ubyte generic(T) {
        ubyte down, quadrant = way(y1, y2, 2)
        ubyte across, x_bit = way(x1, x2, 1)
        return direction_qd(quadrant | x_bit, across, down)
    }

    ; The distance along one axis, and that axis's bit of the quadrant unless the way leads backwards.
    private inline sub way(T from, T target, ubyte bit) -> ubyte, ubyte generic(T) {
        if target < from
            return from - target as ubyte, 0
        return target - from as ubyte, bit
    }

    ; The direction, from 0 to 23, for two distances; bit 0 of `quadrant` says that x grows, and bit 1 that y does.
    asmsub direction_qd(ubyte quadrant @A, ubyte xdelta @X, ubyte ydelta @Y) -> ubyte @A {
        ; A row for each multiple of 15 degrees from the x axis, and a column for each quadrant.
        ubyte[28] directions = [
            12, 0, 12, 0,  11, 1, 13, 23,  10, 2, 14, 22,  9, 3, 15, 21,  8, 4, 16, 20,  7, 5, 17, 19,  6, 6, 18, 18
        ]
        ubyte small = ydelta
        ubyte large = xdelta
        ubyte next_row = 4
        if xdelta < ydelta {
            small = xdelta
            large = ydelta
            next_row = 256 - 4
            quadrant += 6 * 4
        }

        ; The borders lie where the larger distance is 7.5, 2.5 and 1.25 times the smaller.
        ubyte half = small >> 1
        if small >= 32 or small * 8 - half >= large {
            quadrant += next_row
            if small >= 103 or small * 2 + half >= large {
                quadrant += next_row
                if large - small <= half >> 1
                    quadrant += next_row
            }
        }
        return directions[quadrant]
    }
}
