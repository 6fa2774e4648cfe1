; Flood fill, for every kind of bitmap. It works on runs, the stretches of one color in a row.
;
; Coloring a run makes spans of the rows next to it suspect. They wait in a queue of 2,047, so only the front of the
; spreading color needs room. What does not fit is left out.
%option ignore_unused
%import prog8_fill_memory
%import prog8_shapes

prog8_flood {
    overload color_at(T ink, uword x, uword y) -> ubyte generic(T)
    ; The first column of the run with the pixel at x, y, which has this color.
    overload run_start(T ink, uword x, uword y, ubyte color) -> uword generic(T)
    ; The column after its last. The search need not go past `limit`, and does not go past the screen's edge.
    overload run_end(T ink, uword x, uword y, ubyte color, uword limit) -> uword generic(T)
    ; Replaces a run's color. A pattern may leave the old color in pixels that do not touch each other.
    overload cover(T ink, uword x, uword y, uword length) generic(T)

    private const ubyte UPWARDS = 128

    ; Colors the area around a pixel that has that pixel's color, unless that is `new_color`.
    sub fill(T ink, uword x, uword y, ubyte new_color) generic(T) {
        if x >= prog8_shapes.columns(ink) or y >= prog8_shapes.rows(ink)
            return
        ubyte old = color_at(ink, x, y)
        if old == new_color
            return

        ; The span in hand is row y from x to before `right`. The row that it came from is done in these columns, and
        ; in one more on each side. The first span has no such row, so its run makes both neighbors suspect.
        uword right = x + 1
        ubyte heading = 0
        bool first = true
        uword oldest, vacant                ; places in prog8_fill_memory
        repeat {
            uword left = x
            do {
                ubyte color = color_at(ink, x, y)
                uword start = x
                x = run_end(ink, x, y, color, if color == old then prog8_shapes.columns(ink) else right)
                if color == old {
                    if start == left
                        start = run_start(ink, start, y, old)
                    cover(ink, start, y, x - start)
                    suspect(start, x, heading)
                    if first or start + 1 < left
                        suspect(start, if first then x else left - 1, heading ^ UPWARDS)
                    if not first and x > right + 1
                        suspect(right + 1, x, heading ^ UPWARDS)
                    x++
                }
            } until x >= right
            if oldest == vacant
                return
            first = false
            take_span()
        }

        ; A span takes four bytes. One holds its heading, and the high bits of its row and of its two ends.
        sub suspect(uword from, uword end, ubyte towards) {
            uword line = if towards == UPWARDS then y - 1 else y + 1
            if line >= prog8_shapes.rows(ink) or after(vacant) == oldest
                return
            ubyte high_bits = (msb(line) << 2 | msb(end)) << 2 | msb(from) | towards
            prog8_fill_memory.store(vacant, mkword(lsb(end), lsb(from)), mkword(high_bits, lsb(line)))
            vacant = after(vacant)
        }

        sub take_span() {
            uword ends, rest = prog8_fill_memory.fetch(oldest)
            oldest = after(oldest)
            x = mkword(msb(rest) & 3, lsb(ends))
            right = mkword(msb(rest) >> 2 & 3, msb(ends))
            y = mkword(msb(rest) >> 4 & 1, lsb(rest))
            heading = msb(rest) & UPWARDS
        }
    }

    private sub after(uword at) -> uword {
        return (at + 4) % prog8_fill_memory.SIZE
    }
}
