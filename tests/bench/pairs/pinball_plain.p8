; expected from: models.pairs.pinball
; Eight balls fall through a table with a magnet and a paddle, and a camera eases after them. Words count in 256ths, and
; the camera in 65536ths. pinball_fixed.p8 does the same work with fixed-point types, and should cost no more.
%import textio
%option no_sysinit

main {
    const ubyte COUNT = 8
    const word GRAVITY = 18
    const word BOUNCE = 205
    const word TOP_SPEED = 896
    const word SPREAD = 32
    const word SIDE = 48 * 256
    const word FLOOR = 100 * 256

    word[COUNT] x
    word[COUNT] y
    word[COUNT] speed_x
    word[COUNT] speed_y
    word paddle
    long camera

    uword @shared seed = 2463
    uword rng, check

    sub start() {
        ubyte i
        rng = seed
        for i in 0 to COUNT - 1
            launch(i)
        repeat 600 {
            ubyte lowest = 0
            for i in 0 to COUNT - 1 {
                roll(i)
                if y[i] > y[lowest]
                    lowest = i
            }
            paddle += clamp((x[lowest] - paddle) / 4, -640, 640)
            camera += (((y[lowest] as long) << 8) - camera) >> 3
            mix(msw(camera) + (msb(lsw(camera)) >> 7))
        }
        for i in 0 to COUNT - 1
            mix(x[i] as uword)
        txt.print_uw(check)
        txt.nl()
    }

    sub launch(ubyte i) {
        x[i] = mkword((rnd() & 63) - 32, 0) as word
        y[i] = 0
        speed_x[i] = SPREAD * (rnd() & 15) - 256
        speed_y[i] = 128
    }

    sub roll(ubyte i) {
        ; The magnet draws a ball towards the middle, and the air slows it.
        if abs(y[i] - 40 * 256) < 12 * 256
            speed_x[i] -= x[i] >> 7
        speed_x[i] = clamp(speed_x[i] - (speed_x[i] >> 6), -TOP_SPEED, TOP_SPEED)
        speed_y[i] = min(speed_y[i] + GRAVITY, TOP_SPEED)
        x[i] += speed_x[i]
        y[i] += speed_y[i]
        if abs(x[i]) > SIDE {
            x[i] = if x[i] < 0 then -SIDE else SIDE
            speed_x[i] = bounced(-speed_x[i])
        }
        if y[i] < FLOOR
            return
        word miss = x[i] - paddle
        if abs(miss) > 10 * 256 {
            launch(i)
            return
        }
        y[i] = FLOOR
        speed_y[i] = -bounced(speed_y[i]) - 192
        speed_x[i] += miss * 3 >> 4
        mix(miss >> 8 as uword)
    }

    sub bounced(word speed) -> word {
        return (speed as long) * BOUNCE >> 8 as word
    }

    sub mix(uword value) {
        check = check * 5 + value
    }

    sub rnd() -> ubyte {
        rng ^= rng << 7
        rng ^= rng >> 9
        rng ^= rng << 8
        return lsb(rng)
    }
}
