; Clipping lines to a rectangle, whose edges belong to it.
%option ignore_unused
%import math

lineclip {
    private word left, top, right, bottom

    private uword @scratch width, height    ; of the whole line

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
        return x >= left and x <= right and y >= top and y <= bottom
    }

    ; Whether any of a line is in the rectangle, and the ends of that part; all 0 if there is none.
    ; An end that moves is rounded towards where it was.
    sub clip(word x1, word y1, word x2, word y2) -> bool, word, word, word, word {
        ubyte first = sides(x1, y1)
        ubyte second = sides(x2, y2)
        if first & second == 0 {
            if first | second == 0
                return true, x1, y1, x2, y2
            width = span(x1, x2)
            height = span(y1, y2)
            ubyte behind = (if x1 < x2 then LEFT else RIGHT) | (if y1 < y2 then ABOVE else BELOW)
            x1, y1, first = enter(x1, y1, first, behind)
            x2, y2, second = enter(x2, y2, second, ~behind)
            if first | second == 0
                return true, x1, y1, x2, y2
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

    ; Moves an end of the line forwards onto the edges that it is short of, and tells on which sides it is then.
    ; `behind` has the two sides that it moves away from, so an edge that it has reached stays reached.
    private sub enter(word x, word y, ubyte outside, ubyte behind) -> word, word, ubyte {
        if outside & behind & (LEFT | RIGHT) != 0 {
            word column = if behind & LEFT != 0 then left else right
            y = advance(y, span(x, column), height, width, behind & ABOVE)
            x = column
            outside = sides(x, y)
        }
        if outside & behind & (ABOVE | BELOW) != 0 {
            word row = if behind & ABOVE != 0 then top else bottom
            x = advance(x, span(y, row), width, height, behind & LEFT)
            y = row
            outside = sides(x, y)
        }
        return x, y, outside
    }

    ; `start`, moved up or down by distance * numerator / denominator.
    private sub advance(word start, uword distance, uword numerator, uword denominator, ubyte upwards) -> word {
        long product = math.mul32(distance, numerator)
        uword remainder = msw(product)
        uword quotient = lsw(product)
        repeat 16 {
            quotient <<= 1
            rol(remainder)
            if_cs  goto subtract
            if remainder >= denominator {
subtract:
                remainder -= denominator
                quotient |= 1
            }
        }
        return if upwards != 0 then start + (quotient as word) else start - (quotient as word)
    }

    private sub span(word one, word other) -> uword {
        return (if one >= other then one - other else other - one) as uword
    }
}
