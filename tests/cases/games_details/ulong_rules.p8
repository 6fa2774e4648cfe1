; expected from: arithmetic modulo 2^32
; ulong is to long what uword is to word. Each value is calculated at run time, and where it can be, as a constant too.
%import floats
%import fmt
%zeropage basicsafe

main {
    const POLYNOMIAL = $edb88320
    const ALL = $ffffffff
    const BIG = 4000000000
    const MASK = 4
    const ulong SEVEN = 7
    const ulong TOP = 1 << 31

    ulong[] table = [1, $80000000, 4294967295, ~$10000]
    ulong @shared big = BIG
    ulong @shared high = $80000000
    long @shared minus = -5
    uword @shared wide = 60000
    ubyte @shared small = 200
    bool @shared yes = true

    overload kind(T value) -> str generic(T)
    case kind(long value) -> str { return "long" }
    case kind(ulong value) -> str { return "ulong" }

    sub same(T value) -> T generic(T) { return value }
    sub larger(T a, T b) -> T generic(T) { return if a > b then a else b }

    sub start() {
        fmt.line(kind(2147483647))
        fmt.line(kind(2147483648))
        fmt.line(kind(-2147483648))
        fmt.line(kind($80000000))
        fmt.line(kind(big + minus))
        fmt.line(kind(big & minus))
        fmt.line(kind(minus & minus))
        fmt.line(kind(~minus))
        fmt.line(kind(abs(minus)))
        fmt.line(kind(small * SEVEN))
        fmt.line(kind(SEVEN + 100000))
        fmt.line(kind(big + -100000))
        fmt.line(kind(wide + $80000000))
        fmt.line(kind(if yes then SEVEN else 5))
        fmt.line(kind(larger(1, 3000000000)))

        literals()
        operators()
        builtins()
        statements()
    }

    sub literals() {
        ulong value = POLYNOMIAL
        assert_eq(value, 3988292384)
        value = ALL
        assert_eq(value, 4294967295)
        value = $ffffffff - 1
        assert_eq(value, 4294967294)
        value = 100000 * 40000
        assert_eq(value, BIG)
        value = same($fffffff0)
        assert_eq(value, 4294967280)
        value = if yes then $ffffffff else 1
        assert_eq(value, ALL)
        value = 1 << (small - 169)
        assert_eq(value, TOP)
        assert_eq(table[3], 4294901759)
        assert_eq(larger(big, $f0000000), 4026531840)

        ; A long still takes the bits of a decimal number.
        long hash = 2166136261
        assert_eq(hash, -2128831035)
    }

    sub operators() {
        assert_eq(big / $80000000, 1)
        assert_eq(big % $80000000, 1852516352)
        assert_eq(big / wide, 66666)
        assert_eq(BIG / 60000, 66666)
        assert_eq(big >> 4, 250000000)
        assert_eq(TOP >> 31, 1)
        assert_eq(big * big, 1983905792)
        assert_eq((BIG as ulong) * BIG, 1983905792)
        assert_eq(~big, 294967295)
        assert_eq(~SEVEN, 4294967288)
        assert_eq(table[2] & ~MASK, 4294967291)
        assert_eq(big + minus, -294967301)
        assert_eq(small + 4000000000, 4000000200)
        assert(big > $80000000 and big < $ffffffff and high > wide and TOP > SEVEN and TOP == $80000000)
        assert_eq(big as float, 4000000000.0)
        float @shared real = 3.0e9
        assert_eq(real as ulong, 3000000000)
        assert_eq(minus as ulong, 4294967291)
    }

    sub builtins() {
        assert_eq(min(big, 5), 5)
        assert_eq(max(big, $f0000000), 4026531840)
        assert_eq(max(SEVEN, $f0000000), 4026531840)
        assert_eq(clamp(big, wide, high), TOP)
        assert_eq(abs(big), BIG)
        assert_eq(sgn(big), 1)
        assert_eq(sqrt(big), 63245)
        assert_eq(sqrt(table[2]), 65535)
        assert_eq(sqrt(BIG), 63245)
        assert_eq(msw(big), $ee6b)
        assert_eq(msb(big), $ee)
        assert_eq(lsw(big), $2800)
        assert_eq(sizeof(ulong), 4)
        var quotient, rest = divmod(big, 7)
        assert_eq(quotient, 571428571)
        assert_eq(rest, 3)
        ulong bits = $80000001
        rol2(bits)
        assert_eq(bits, 3)
        ror2(bits)
        assert_eq(bits, $80000001)
        pushl(bits)
        assert_eq(popl() as ulong, bits)
    }

    sub statements() {
        for across in 2147483646 to 2147483649  fmt.line(across)
        ulong index
        for index in $ffffffff downto $fffffffb step -2  fmt.line(index)
        for value in table {
            when value {
                $80000000 -> fmt.line("top")
                1, 4294967295 -> fmt.line("end")
            }
        }
        assert(big in $7fffffff to $ffffffff and TOP in 1 to $ffffffff and high in table and TOP in [1, $80000000])
    }
}
