; A long takes the bits of a decimal number of up to 32, and a float its value. A longer number is a float.
; expected from: arithmetic
%import textio
%import floats

main {
    const long POLYNOMIAL = 3988292384
    long[] seeds = [2166136261, -2147483649]

    sub show(long bits) {
        txt.print_ulhex(bits, false)
        txt.nl()
    }

    sub show_billions(float amount) {
        txt.print_ub((amount / 1000000000 + 0.5) as ubyte)
        txt.nl()
    }

    sub start() {
        long @shared hash = 4294967295
        show(hash)
        hash ^= 2147483648
        show(hash)
        show(POLYNOMIAL)
        show(seeds[0])
        show(seeds[1])

        show_billions(4000000000)
        show_billions(50_000_000_000)
    }
}
