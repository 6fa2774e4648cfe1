; targets: virtual
; A fill reaches all of an area that is full of small holes.
%import textio
%import monogfx

main {
    sub start() {
        uword x, y
        monogfx.lores()
        for y in 1 to 239 step 2
            for x in 1 to 319 step 2
                monogfx.plot(x, y, true)
        monogfx.fill(160, 120, true)

        long missed
        for y in 0 to 239
            for x in 0 to 319
                if not monogfx.pget(x, y)
                    missed++
        txt.print_l(missed)
    }
}

; expected from: the program counts its own wrong results
