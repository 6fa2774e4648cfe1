; Lines, rectangles, circles, flood fill and glyphs, for every kind of bitmap.
;
; A bitmap declares a type for its colors, its ink, and gives that the cases below. They move a pen, which costs less
; than finding each pixel's address anew. No shape marks a pixel twice, so all of them work with an ink that inverts.
%option ignore_unused

prog8_shapes {
    overload place(T ink, uword x, uword y) generic(T)
    overload step_right(T ink) generic(T)
    overload step_down(T ink) generic(T)
    overload step_left(T ink) generic(T)
    ; Colors the pixel under the pen.
    overload mark(T ink) generic(T)
    ; Colors at least one pixel, from the pen to the right. The pen is lost.
    overload mark_run(T ink, uword length) generic(T)
    ; The color under the pen.
    overload sample(T ink) -> ubyte generic(T)
    overload columns(T ink) -> uword generic(T)
    overload rows(T ink) -> uword generic(T)

    sub dot(T ink, uword x, uword y) generic(T) {
        place(ink, x, y)
        mark(ink)
    }

    ; Coordinates left of or above the screen are large numbers.
    sub safe_dot(T ink, uword x, uword y) generic(T) {
        if x < columns(ink) and y < rows(ink)
            dot(ink, x, y)
    }

    sub horizontal(T ink, uword x, uword y, uword length) generic(T) {
        if length != 0 {
            place(ink, x, y)
            mark_run(ink, length)
        }
    }

    sub vertical(T ink, uword x, uword y, uword length) generic(T) {
        place(ink, x, y)
        repeat length {
            mark(ink)
            step_down(ink)
        }
    }

    ; The part of a run that lies from 0 to limit - 1. The start is signed.
    private sub clip(uword start, uword length, uword limit) -> uword, uword {
        if msb(start) >= 128 {
            if length <= ~start
                return 0, 0
            length += start
            start = 0
        }
        if start >= limit
            return 0, 0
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

    sub rect(T ink, uword x, uword y, uword width, uword height, bool safe) generic(T) {
        if width == 0 or height == 0
            return
        row(ink, x, y, width, safe)
        if height == 1
            return
        row(ink, x, y + height - 1, width, safe)
        column(ink, x, y + 1, height - 2, safe)
        if width != 1
            column(ink, x + width - 1, y + 1, height - 2, safe)
    }

    sub fillrect(T ink, uword x, uword y, uword width, uword height, bool safe) generic(T) {
        repeat height {
            row(ink, x, y, width, safe)
            y++
        }
    }

    private sub row(T ink, uword x, uword y, uword length, bool safe) generic(T) {
        if safe
            safe_horizontal(ink, x, y, length)
        else
            horizontal(ink, x, y, length)
    }

    private sub column(T ink, uword x, uword y, uword length, bool safe) generic(T) {
        if safe
            safe_vertical(ink, x, y, length)
        else
            vertical(ink, x, y, length)
    }

    ; Bresenham's line, always drawn downwards so that both directions give the same pixels.
    sub line(T ink, uword x1, uword y1, uword x2, uword y2) generic(T) {
        if y1 > y2 {
            swap(x1, x2)
            swap(y1, y2)
        }
        uword down = y2 - y1
        bool rightwards = x2 >= x1
        uword across = if rightwards then x2 - x1 else x1 - x2
        dot(ink, x1, y1)
        uword slack
        if across >= down {
            slack = across >> 1
            repeat across {
                if rightwards  step_right(ink)  else  step_left(ink)
                slack -= down
                if msb(slack) >= 128 {
                    slack += across
                    step_down(ink)
                }
                mark(ink)
            }
        } else {
            slack = down >> 1
            repeat down {
                step_down(ink)
                slack -= across
                if msb(slack) >= 128 {
                    slack += down
                    if rightwards  step_right(ink)  else  step_left(ink)
                }
                mark(ink)
            }
        }
    }

    ; The midpoint circle: `far` and `near` are a point's larger and smaller distance from the center.
    sub circle(T ink, uword x, uword y, ubyte radius, bool safe) generic(T) {
        ubyte far = radius
        ubyte near = 0
        word excess = 1 - (radius as word)
        while near <= far {
            mirror(far, near)
            if near == far
                break
            mirror(near, far)
            near++
            if excess > 0 {
                far--
                excess -= (far as word) * 2
            }
            excess += (near as word) * 2 + 1
        }

        sub mirror(ubyte dx, ubyte dy) {
            pair(dx, y + dy)
            if dy != 0
                pair(dx, y - dy)
        }

        sub pair(ubyte dx, uword line) {
            point(x + dx, line)
            if dx != 0
                point(x - dx, line)
        }

        sub point(uword px, uword py) {
            if safe
                safe_dot(ink, px, py)
            else
                dot(ink, px, py)
        }
    }

    ; The inside of `circle`, and its outline.
    sub disc(T ink, uword x, uword y, ubyte radius, bool safe) generic(T) {
        ubyte far = radius
        ubyte near = 0
        word excess = 1 - (radius as word)
        while near <= far {
            chords(far, near)
            if near == far
                break
            if excess > 0 {
                chords(near, far)
                far--
                excess -= (far as word) * 2
            }
            near++
            excess += (near as word) * 2 + 1
        }

        sub chords(ubyte dx, ubyte dy) {
            uword length = (dx as uword) * 2 + 1
            row(ink, x - dx, y + dy, length, safe)
            if dy != 0
                row(ink, x - dx, y - dy, length, safe)
        }
    }

    ; Marks the pixels of one row of a character whose bits are set.
    sub glyph_row(T ink, uword x, uword y, ubyte bits) generic(T) {
        place(ink, x, y)
        while bits != 0 {
            if bits >= 128
                mark(ink)
            step_right(ink)
            bits <<= 1
        }
    }

    ; Colors the area around a pixel that has that pixel's color. The starts of runs that are still to do wait in
    ; a queue of 2,047, so only the front of the spreading color needs room. What does not fit is left out.
    ; A `stippled` ink marks only pixels whose x + y is odd, so only those can tell that a run is still to do.
    sub flood(T ink, uword x, uword y, bool stippled) generic(T) {
        if x >= columns(ink) or y >= rows(ink)
            return
        ubyte old = color_at(x, y)
        if old == (ink as ubyte)
            return
        uword left, right
        uword oldest, vacant                ; places in prog8_fill_memory
        remember(x, y)
        while oldest != vacant {
            left, y = prog8_fill_memory.fetch(oldest)
            oldest = after(oldest)
            if color_at(left, y) != old
                continue
            right = left
            do {
                right++
                step_right(ink)
            } until right == columns(ink) or sample(ink) != old
            place(ink, left, y)
            while left != 0 {
                step_left(ink)
                if sample(ink) != old
                    break
                left--
            }
            horizontal(ink, left, y, right - left)
            scan(y - 1)
            scan(y + 1)
        }

        sub color_at(uword px, uword py) -> ubyte {
            place(ink, px, py)
            return sample(ink)
        }

        sub remember(uword px, uword py) {
            if after(vacant) == oldest
                return
            prog8_fill_memory.store(vacant, px, py)
            vacant = after(vacant)
        }

        sub after(uword at) -> uword {
            return (at + 4) % prog8_fill_memory.SIZE
        }

        sub scan(uword line) {
            if line >= rows(ink)
                return
            bool in_run = false
            place(ink, left, line)
            for px in left to right - 1 {
                if sample(ink) != old {
                    in_run = false
                } else if not in_run and (not stippled or lsb(px ^ line) & 1 != 0) {
                    remember(px, line)
                    in_run = true
                }
                step_right(ink)
            }
        }
    }
}
