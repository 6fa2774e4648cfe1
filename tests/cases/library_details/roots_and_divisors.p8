; expected from: arithmetic: 256 roots, and 40 * 40 pairs at each of three scales
; Counts the right results. A root holds from its square to just before the next, and Euclid's rule gives a divisor.
%zeropage basicsafe
%import textio
%import math

main {
    sub euclid(uword a, uword b) -> uword {
        while b != 0 {
            a %= b
            swap(a, b)
        }
        return a
    }

    sub start() {
        uword right = 0
        for uword root in 0 to 255 {
            uword square = root * root
            if sqrt(square) == root and sqrt(square + root) == root and sqrt(square + root * 2) == root
                right++
        }
        txt.print_uw(right)
        txt.spc()
        right = 0
        for uword scale in [1, 64, 1680] {
            for uword a in 0 to 39 {
                for uword b in 0 to 39 {
                    if math.gcd(a * scale, b * scale) == euclid(a, b) * scale
                        right++
                }
            }
        }
        txt.print_uw(right)
    }
}
