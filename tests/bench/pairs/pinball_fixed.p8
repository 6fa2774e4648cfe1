; expected from: models.pairs.pinball
; Eight balls fall through a table with a magnet and a paddle, and a camera eases after them. pinball_plain.p8 does the
; same in words and longs, with its constants and shifts worked out by hand.
%import fixed
%import textio
%option no_sysinit

main {
    const ubyte COUNT = 8
    const fixed.q8 GRAVITY = 0.07
    const fixed.q8 BOUNCE = 0.8
    const fixed.q8 TOP_SPEED = 3.5
    const fixed.q8 SPREAD = 0.125
    const fixed.q8 SIDE = 48
    const fixed.q8 FLOOR = 100

    fixed.q8[COUNT] x
    fixed.q8[COUNT] y
    fixed.q8[COUNT] speed_x
    fixed.q8[COUNT] speed_y
    fixed.q8 paddle
    fixed.q16 camera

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
            paddle += clamp((x[lowest] - paddle) / 4, -2.5, 2.5)
            camera += (fixed.widen(y[lowest]) - camera) >> 3
            mix(fixed.round(camera) as uword)
        }
        for i in 0 to COUNT - 1
            mix(x[i] as word as uword)
        txt.print_uw(check)
        txt.nl()
    }

    sub launch(ubyte i) {
        x[i] = fixed.q8_of((rnd() & 63) - 32 as byte)
        y[i] = 0
        speed_x[i] = SPREAD * (rnd() & 15) - 1
        speed_y[i] = 0.5
    }

    sub roll(ubyte i) {
        ; The magnet draws a ball towards the middle, and the air slows it.
        if abs(y[i] - 40) < 12
            speed_x[i] -= x[i] >> 7
        speed_x[i] = clamp(speed_x[i] - (speed_x[i] >> 6), -TOP_SPEED, TOP_SPEED)
        speed_y[i] = min(speed_y[i] + GRAVITY, TOP_SPEED)
        x[i] += speed_x[i]
        y[i] += speed_y[i]
        if abs(x[i]) > SIDE {
            x[i] = if x[i] < 0 then -SIDE else SIDE
            speed_x[i] = -speed_x[i] * BOUNCE
        }
        if y[i] < FLOOR
            return
        fixed.q8 miss = x[i] - paddle
        if abs(miss) > 10 {
            launch(i)
            return
        }
        y[i] = FLOOR
        speed_y[i] = -(speed_y[i] * BOUNCE) - 0.75
        speed_x[i] += miss * 3 >> 4
        mix(fixed.floor(miss) as uword)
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
