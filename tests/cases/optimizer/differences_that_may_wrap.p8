; expected from: the same loops in Python
; `hole - gap` fits a byte only while `hole` cannot be below `gap`. The first sub keeps to that, and each other one breaks
; it in one way.
%import fmt
%zeropage basicsafe

main {
    ubyte @shared three = 3

    sub kept() -> uword {
        uword gap = three & 7
        uword total, hole
        for uword next in gap to 20 {
            hole = next
            do {
                hole -= gap
                total += hole
            } until hole < gap
        }
        return total
    }

    sub starts_below() -> uword {
        uword gap = three & 7
        uword hole = gap >> 1
        uword total
        do {
            hole -= gap
            total += hole >> 4
        } until hole < gap or total > 9000
        return total
    }

    sub bound_rises() -> uword {
        uword gap = three & 7
        uword hole = 20
        uword total
        bool is_last
        do {
            hole -= gap
            total += hole >> 4
            is_last = hole < gap or total > 4000
            gap = (gap << 1) & 15
        } until is_last
        return total
    }

    sub counter_wraps() -> uword {
        ubyte gap = three & 7
        ubyte next = gap
        uword total
        repeat three * 2 {
            total += ((next as uword) - gap) >> 4
            next += 127
        }
        return total
    }

    sub start() {
        fmt.line(kept())
        fmt.line(starts_below())
        fmt.line(bound_rises())
        fmt.line(counter_wraps())
    }
}
