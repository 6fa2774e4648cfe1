; targets: virtual c64 qemu68k
; Bouncing sprites: moved, sorted by height, tested for collisions, and drawn through masks.
%import textio
%option no_sysinit

main {
    const ubyte COUNT = 16
    const ubyte WIDTH = 32
    const pointer screen = memory("screen", 2304, 0)

    uword @shared seed = 4711
    uword state, check
    uword[COUNT] x
    ubyte[COUNT] y
    byte[COUNT] dx
    byte[COUNT] dy
    ubyte[COUNT] order
    ubyte[64] shapes
    ubyte[64] masks

    sub start() {
        state = seed
        ubyte i
        for i in 0 to 63 {
            shapes[i] = random()
            masks[i] = ~(shapes[i] | random())
        }
        for i in 0 to COUNT - 1 {
            x[i] = random() % 200 + 16
            y[i] = (random() & 31) + 8
            dx[i] = (random() & 7) as byte - 4
            dy[i] = (random() & 3) as byte - 2
            order[i] = i
        }
        sys.memset(screen, 2304, 0)
        repeat 60 {
            move()
            sort_by_height()
            mix(collisions())
            for i in order
                draw(i)
        }
        uword at
        for at in 0 to 2303 step 7
            mix(screen[at])
        txt.print_uw(check)
        txt.nl()
    }

    sub move() {
        ubyte i
        for i in 0 to COUNT - 1 {
            x[i] += dx[i] as uword
            y[i] += dy[i] as ubyte
            if x[i] < 8 or x[i] > 232
                dx[i] = -dx[i]
            if y[i] < 4 or y[i] > 58
                dy[i] = -dy[i]
        }
    }

    sub sort_by_height() {
        ubyte i
        for i in 1 to COUNT - 1 {
            ubyte sprite = order[i]
            ubyte place = i
            while place > 0 and y[order[place - 1]] > y[sprite] {
                order[place] = order[place - 1]
                place--
            }
            order[place] = sprite
        }
    }

    sub collisions() -> ubyte {
        ubyte hits, i, j
        for i in 0 to COUNT - 2 {
            ubyte upper = order[i]
            for j in i + 1 to COUNT - 1 {
                ubyte lower = order[j]
                if y[lower] - y[upper] >= 8
                    break
                if abs((x[lower] - x[upper]) as word) < 16
                    hits++
            }
        }
        return hits
    }

    sub draw(ubyte sprite) {
        uword corner = (y[sprite] as uword) * WIDTH + (x[sprite] >> 3)
        ^^ubyte target = screen + corner
        ubyte source = (sprite & 3) * 16
        repeat 8 {
            target[0] = target[0] & masks[source] | shapes[source]
            target[1] = target[1] & masks[source + 1] | shapes[source + 1]
            source += 2
            target += WIDTH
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

; expected from: models.benchmarks.sprites
