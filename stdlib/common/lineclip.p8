; Clipping lines to a rectangle, whose edges belong to it.
%option ignore_unused
%import math

lineclip {
    private word left, top, right, bottom

    private const ubyte LEFT = 1
    private const ubyte RIGHT = 2
    private const ubyte ABOVE = 4
    private const ubyte BELOW = 8

    ; Sets the rectangle by its top left and bottom right corners.
    sub set_cliprect(word x1, word y1, word x2, word y2) {
        left = x1
        top = y1
        right = x2
        bottom = y2
    }

    ; Whether a point is in the rectangle.
    sub inside(word x, word y) -> bool {
        return sides(x, y) == 0
    }

    ; Whether any of a line is in the rectangle, and the ends of that part; all 0 if there is none.
    sub clip(word x1, word y1, word x2, word y2) -> bool, word, word, word, word {
        if sides(x1, y1) & sides(x2, y2) == 0 {
            word from_x, from_y = enter(x1, y1, x2, y2)
            word to_x, to_y = enter(x2, y2, x1, y1)
            if inside(from_x, from_y) and inside(to_x, to_y)
                return true, from_x, from_y, to_x, to_y
        }
        return false, 0, 0, 0, 0
    }

    private sub sides(word x, word y) -> ubyte {
        ubyte found = 0
        if x < left
            found = LEFT
        if x > right
            found = RIGHT
        if y < top
            found |= ABOVE
        if y > bottom
            found |= BELOW
        return found
    }

    ; Where a line that starts at x1, y1 enters the rectangle; a point outside if it does not.
    private sub enter(word x1, word y1, word x2, word y2) -> word, word {
        word x = clamp(x1, left, right)
        word y = if x == x1 then y1 else along(x, x1, x2, y1, y2)
        word edge = clamp(y, top, bottom)
        if edge == y or edge < min(y1, y2) or edge > max(y1, y2)
            return x, y
        return along(edge, y1, y2, x1, x2), edge
    }

    ; The value that is as far from `start` to `end` as `at` is from `first` to `last`, to the nearest integer.
    private sub along(word at, word first, word last, word start, word end) -> word {
        uword part = span(at, first)
        uword whole = span(last, first)
        uword total = span(end, start)
        if whole >= 32768 {         ; keeps the product within a long
            part >>= 1
            whole >>= 1
        }
        word offset = (math.mul32(part, total) + (whole >> 1)) / whole as word
        return if end >= start then start + offset else start - offset
    }

    private sub span(word one, word other) -> uword {
        return (if one >= other then one - other else other - one) as uword
    }
}
