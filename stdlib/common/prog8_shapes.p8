; Lines, rectangles and circles, for every kind of bitmap. They have the same pixels as Prog8's.
;
; A bitmap declares a type for its colors, its ink, and gives that the cases below. Slanted lines move a pen, which
; costs less than finding each pixel's address anew.
%option ignore_unused

prog8_shapes {
    overload columns(T ink) -> uword generic(T)
    overload rows(T ink) -> uword generic(T)

    overload dot(T ink, uword x, uword y) generic(T)
    ; Lines to the right and downwards. The length may be 0.
    overload horizontal(T ink, uword x, uword y, uword length) generic(T)
    overload vertical(T ink, uword x, uword y, uword length) generic(T)

    overload place(T ink, uword x, uword y) generic(T)
    overload step_down(T ink) generic(T)
    overload step_across(T ink, bool leftwards) generic(T)
    ; Colors the pixel under the pen.
    overload mark(T ink) generic(T)

    ; Coordinates left of or above the screen are large numbers.
    sub safe_dot(T ink, uword x, uword y) generic(T) {
        if x < columns(ink) and y < rows(ink)
            dot(ink, x, y)
    }

    ; The part of a run that lies from 0 to limit - 1. The start is signed.
    private sub clip(uword start, uword length, uword limit) -> uword, uword {
        if msb(start) >= 128 {
            if length <= ~start
                return start, 0
            length += start
            start = 0
        }
        if start >= limit
            return start, 0
        return start, min(length, limit - start)
    }

    sub safe_horizontal(T ink, uword x, uword y, uword length) generic(T) {
        if y < rows(ink) {
            x, length = clip(x, length, columns(ink))
            horizontal(ink, x, y, length)
        }
    }

    sub safe_vertical(T ink, uword x, uword y, uword length) generic(T) {
        if x < columns(ink) {
            y, length = clip(y, length, rows(ink))
            vertical(ink, x, y, length)
        }
    }

    private inline sub row(T ink, uword x, uword y, uword length, bool safe) generic(T) {
        if safe
            safe_horizontal(ink, x, y, length)
        else
            horizontal(ink, x, y, length)
    }

    private inline sub column(T ink, uword x, uword y, uword length, bool safe) generic(T) {
        if safe
            safe_vertical(ink, x, y, length)
        else
            vertical(ink, x, y, length)
    }

    sub rect(T ink, uword x, uword y, uword width, uword height, bool safe) generic(T) {
        if width == 0 or height == 0
            return
        row(ink, x, y, width, safe)
        height--
        if height == 0
            return
        row(ink, x, y + height, width, safe)
        y++
        height--
        column(ink, x, y, height, safe)
        width--
        if width != 0
            column(ink, x + width, y, height, safe)
    }

    sub fillrect(T ink, uword x, uword y, uword width, uword height) generic(T) {
        repeat height {
            horizontal(ink, x, y, width)
            y++
        }
    }

    sub safe_fillrect(T ink, uword x, uword y, uword width, uword height) generic(T) {
        x, width = clip(x, width, columns(ink))
        if width != 0 {
            y, height = clip(y, height, rows(ink))
            fillrect(ink, x, y, width, height)
        }
    }

    ; Bresenham's line, always drawn downwards so that both directions give the same pixels. As in Prog8, the first
    ; step along the shorter side comes after a quarter of a pixel, not a half.
    sub line(T ink, uword x1, uword y1, uword x2, uword y2) generic(T) {
        const ubyte ACROSS = 1
        const ubyte DOWN = 128

        if y1 > y2 {
            swap(x1, x2)
            swap(y1, y2)
        }
        uword shorter = y2 - y1
        uword longer = x2 - x1
        if longer == 0 {
            vertical(ink, x1, y1, shorter + 1)
            return
        }
        bool leftwards = msb(longer) >= 128
        if leftwards
            longer = x1 - x2
        if shorter == 0 {
            horizontal(ink, if leftwards then x2 else x1, y1, longer + 1)
            return
        }

        place(ink, x1, y1)
        ubyte straight = ACROSS
        if longer < shorter {
            swap(longer, shorter)
            straight = DOWN
        }
        uword slack = (longer + 1) >> 2
        repeat longer + 1 {
            mark(ink)
            ubyte steps = straight
            slack -= shorter
            if msb(slack) >= 128 {
                slack += longer
                steps = ACROSS | DOWN
            }
            if steps >= DOWN
                step_down(ink)
            if steps != DOWN
                step_across(ink, leftwards)
        }
    }

    ; The midpoint circle: `far` and `near` are a point's larger and smaller distance from the center. As in Prog8,
    ; the pixels on the axes and diagonals are marked twice, which shows with an ink that inverts.
    sub circle(T ink, uword x, uword y, ubyte far, bool safe) generic(T) {
        if far == 0
            return
        safe = safe and not (fits(x, far, columns(ink)) and fits(y, far, rows(ink)))
        ubyte near = 0
        word excess = 1 - (far as word)
        do {
            mirror(far, near, safe)
            mirror(near, far, safe)
            near++
            if excess >= 0 {
                far--
                excess -= (far as word) * 2
            }
            excess += (near as word) * 2 + 1
        } until near > far

        sub mirror(ubyte dx, ubyte dy, bool clips) {
            uword left = x - dx
            uword right = x + dx
            pair(y + dy, clips)
            pair(y - dy, clips)

            sub pair(uword line, bool checks) {
                if checks {
                    safe_dot(ink, left, line)
                    safe_dot(ink, right, line)
                } else {
                    dot(ink, left, line)
                    dot(ink, right, line)
                }
            }
        }
    }

    ; Whether all places up to `radius` from a signed one lie from 0 to limit - 1.
    private sub fits(uword center, ubyte radius, uword limit) -> bool {
        return center - radius < limit and center + radius < limit
    }

    ; The inside of `circle`, and its outline. As in Prog8, the middle row is marked twice.
    sub disc(T ink, uword x, uword y, ubyte far, bool safe) generic(T) {
        if far == 0
            return
        ubyte near = 0
        word excess = 1 - (far as word)
        do {
            chords(far, near, safe)
            if excess >= 0 {
                if near != far
                    chords(near, far, safe)
                far--
                excess -= (far as word) * 2
            }
            near++
            excess += (near as word) * 2 + 1
        } until near > far

        sub chords(ubyte dx, ubyte dy, bool clips) {
            uword left = x - dx
            uword length = (dx as uword) * 2 + 1
            row(ink, left, y + dy, length, clips)
            row(ink, left, y - dy, length, clips)
        }
    }
}
