; targets: virtual c64 qemu68k
; Lines, circles and filled boxes in a bitmap of 128 by 96 pixels.
%import textio
%option no_sysinit

main {
    const ubyte BYTES_PER_ROW = 16
    const ubyte HEIGHT = 96
    const uword SIZE = 1536
    const pointer bitmap = memory("bitmap", SIZE, 0)

    uword @shared seed = 4711
    uword state, check
    ubyte[] masks = [128, 64, 32, 16, 8, 4, 2, 1]

    sub start() {
        state = seed
        repeat 4 {
            clear()
            repeat 30
                line(random() & 127, random() % HEIGHT, random() & 127, random() % HEIGHT)
            repeat 8
                circle(32 + (random() & 63), 32 + (random() & 31), random() & 31)
            repeat 6
                invert_box(random() & 7, random() & 63, 1 + (random() & 7), 1 + (random() & 31))
            digest()
        }
        txt.print_uw(check)
        txt.nl()
    }

    sub clear() {
        uword at
        for at in 0 to SIZE - 1
            bitmap[at] = 0
    }

    sub plot(ubyte x, ubyte y) {
        bitmap[(y as uword) * BYTES_PER_ROW + (x >> 3)] |= masks[x & 7]
    }

    sub line(ubyte x, ubyte y, ubyte to_x, ubyte to_y) {
        word dx = abs((to_x as word) - x) as word
        word dy = -(abs((to_y as word) - y) as word)
        ubyte step_x = if x < to_x 1 else 255
        ubyte step_y = if y < to_y 1 else 255
        word error = dx + dy
        repeat {
            plot(x, y)
            if x == to_x and y == to_y
                return
            word twice = error * 2
            if twice >= dy {
                error += dy
                x += step_x
            }
            if twice <= dx {
                error += dx
                y += step_y
            }
        }
    }

    sub circle(ubyte centre_x, ubyte centre_y, ubyte radius) {
        ubyte x = radius
        ubyte y = 0
        word decision = 1 - (radius as word)
        while y < x {
            plot(centre_x + x, centre_y + y)
            plot(centre_x - x, centre_y + y)
            plot(centre_x + x, centre_y - y)
            plot(centre_x - x, centre_y - y)
            plot(centre_x + y, centre_y + x)
            plot(centre_x - y, centre_y + x)
            plot(centre_x + y, centre_y - x)
            plot(centre_x - y, centre_y - x)
            y++
            if decision > 0 {
                x--
                decision -= (x as word) * 2
            }
            decision += (y as word) * 2 + 1
        }
    }

    sub invert_box(ubyte column, ubyte top, ubyte columns, ubyte rows) {
        uword corner = (top as uword) * BYTES_PER_ROW + column
        ^^ubyte row = bitmap + corner
        ubyte at
        repeat rows {
            for at in 0 to columns - 1
                row[at] ^= 255
            row += BYTES_PER_ROW
        }
    }

    sub digest() {
        uword at, sum
        for at in 0 to SIZE - 1
            sum += bitmap[at]
        mix(sum)
    }

    sub mix(uword value) {
        check = check * 5 + value
    }

    sub random() -> ubyte {
        state = state * 25173 + 13849
        return msb(state)
    }
}

; expected from: models.benchmarks.drawing
