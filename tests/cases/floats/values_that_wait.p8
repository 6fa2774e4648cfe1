; Floats that must outlast a call, a branch or a store, wherever the code generator keeps them meanwhile.
; expected from: working through the program
%import textio
%import floats
%zeropage basicsafe

main {
    struct Point {
        float x
        float y
    }

    float @shared level = 2
    float[4] table = [1, 2, 3, 4]
    ubyte @shared two = 2

    sub show(float value) {
        txt.print_l(value * 4 as long)
        txt.nl()
    }

    sub raise() -> float {
        level += 1
        table[two] += 1
        return 10
    }

    sub weigh(float first, ubyte count, float second, float third) -> float {
        return first * 100 + second * 10 + third + count
    }

    sub both(float value) -> float, ubyte, float {
        return value + 1, 7, value * value
    }

    sub sum_to(float last) -> float reentrant {
        if last < 1
            return 0
        return last * 2 + sum_to(last - 1) - last
    }

    sub pair_sum(float one, float other, ubyte rounds) -> float reentrant {
        repeat rounds {
            float kept = one
            one = other
            other += kept
        }
        return if rounds == 0 then one else one + pair_sum(one, other, rounds - 1)
    }

    sub start() {
        show(level + raise())                           ; 2 + 10
        show(raise() - level)                           ; 10 - 4
        show(table[two] * raise())                      ; 5 * 10
        show(level / 2 + raise())                       ; 2.5 + 10
        show(weigh(level, 1, raise(), level))           ; 600 + 100 + 7 + 1
        show(weigh(weigh(0, 0, 0, level), 0, level + 1, weigh(0, 1, 0, level)))       ; 700 + 80 + 8
        show(level * 2 - (if two == 2 then level / 4 else level) * min(two, 5))       ; 14 - 3.5

        float next, square
        ubyte small
        next, small, square = both(level)
        show(next - square + small)                     ; 8 - 49 + 7
        show(sum_to(level))                             ; 28
        show(pair_sum(1, 1, two))                       ; 2 + 3 + 3

        swap(table[0], table[two])
        show(table[0] - table[two])                     ; 8 - 1
        pushf(level * 3)
        level = 0
        show(popf() + level)                            ; 21

        ^^Point point = ^^Point : [1.5, 0]
        point.y = point.x
        point.x = table[two + 1]
        point.y *= point.x
        show(point.y)                                   ; 6
        next = square = point.y / 8
        show(next + square)                             ; 1.5
        txt.print_bool(point.x in table and not (next in table) and point.y - 2 in table)
    }
}
