; targets: virtual c64 qemu68k
; Points rotated about three axes with a matrix in fixed point, and projected with perspective.
%import textio
%option no_sysinit

main {
    const ubyte POINTS = 24

    uword @shared seed = 4711
    uword state, check
    byte[] quarter_sine = [0, 6, 12, 19, 24, 30, 36, 41, 45, 49, 53, 56, 59, 61, 63, 64, 64]
    byte[POINTS] xs
    byte[POINTS] ys
    byte[POINTS] zs
    byte[9] matrix
    word[POINTS] screen_x
    word[POINTS] screen_y

    sub start() {
        state = seed
        ubyte i
        for i in 0 to POINTS - 1 {
            xs[i] = (random() & 63) as byte - 32
            ys[i] = (random() & 63) as byte - 32
            zs[i] = (random() & 63) as byte - 32
        }
        ubyte frame
        for frame in 0 to 29 {
            make_matrix(frame, frame * 2, frame * 3)
            project()
            for i in 0 to POINTS - 1
                mix((screen_x[i] ^ screen_y[i]) as uword)
        }
        txt.print_uw(check)
        txt.nl()
    }

    ; A turn has 64 steps, and 64 stands for 1.
    sub sine(ubyte angle) -> byte {
        ubyte within = angle & 15
        if angle & 16 != 0
            within = 16 - within
        if angle & 32 != 0
            return -quarter_sine[within]
        return quarter_sine[within]
    }

    sub times(byte a, byte b) -> byte {
        return lsb((a as word) * b >> 6) as byte
    }

    sub make_matrix(ubyte yaw, ubyte pitch, ubyte roll) {
        byte sin_a = sine(yaw)
        byte cos_a = sine(yaw + 16)
        byte sin_b = sine(pitch)
        byte cos_b = sine(pitch + 16)
        byte sin_c = sine(roll)
        byte cos_c = sine(roll + 16)
        matrix[0] = times(cos_a, cos_b)
        matrix[1] = times(times(cos_a, sin_b), sin_c) - times(sin_a, cos_c)
        matrix[2] = times(times(cos_a, sin_b), cos_c) + times(sin_a, sin_c)
        matrix[3] = times(sin_a, cos_b)
        matrix[4] = times(times(sin_a, sin_b), sin_c) + times(cos_a, cos_c)
        matrix[5] = times(times(sin_a, sin_b), cos_c) - times(cos_a, sin_c)
        matrix[6] = -sin_b
        matrix[7] = times(cos_b, sin_c)
        matrix[8] = times(cos_b, cos_c)
    }

    sub row_times_point(ubyte first, ubyte point) -> word {
        return (matrix[first] as word) * xs[point] + (matrix[first + 1] as word) * ys[point] + (matrix[first + 2] as word) * zs[point]
    }

    sub project() {
        ubyte i
        for i in 0 to POINTS - 1 {
            word depth = (row_times_point(6, i) >> 8) + 50
            screen_x[i] = row_times_point(0, i) / depth + 160
            screen_y[i] = row_times_point(3, i) / depth + 100
        }
    }

    sub mix(uword value) {
        check = check * 5 + value
    }

    sub random() -> ubyte {
        state = state * 25173 + 13849
        return msb(state)
    }
}

; expected from: models.benchmarks.rotation
