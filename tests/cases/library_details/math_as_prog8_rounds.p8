; expected from: Prog8 5b890ac5, run on the X16
; Results that depend on how Prog8 rounds. The sums cover a grid of points.
%zeropage basicsafe
%import textio
%import math

main {
    ubyte @shared three_quarters = 192
    ubyte @shared degrees_270 = 135

    sub put(uword value) {
        txt.print_uw(value)
        txt.spc()
    }

    sub start() {
        uword angles, directions
        ubyte x, y
        for x in 0 to 255 step 3 {
            for y in 0 to 255 step 5 {
                angles = angles * 3 + math.atan2(129, 130, x, y)
                directions = directions * 3 + math.direction(129, 130, x, y)
            }
        }
        put(angles)
        put(directions)
        for x in 99 to 101
            put(math.atan2(100, 100, x, 100))
        put(math.cos8u(three_quarters))
        put(math.cosr8u(degrees_270))
        txt.nl()

        for x in 20 to 200 step 15
            put(math.interpolate(x, 20, 200, 10, 90))
        txt.nl()

        ; The two generators do not disturb each other, and the second starts from zeros.
        repeat 4 {
            put(math.rnd())
            put(math.rndw_rom())
        }
        txt.nl()
    }
}
