; targets: virtual virtual32 c64 qemu68k
; `in` and `not in` over lists, arrays, strings and ranges.
%import textio
%zeropage basicsafe

main {
    uword[] words = [1000, 2000, 3000]
    long[] longs = [100000, -5]
    byte[3] signed = [-1, 0, 1]
    str text = "abc"

    sub start() {
        ubyte @shared small = 'b'
        uword @shared wide = 2000
        long @shared big = -5
        byte @shared negative = -1
        show(small in text)
        show(small not in text)
        show(small in "xyz")
        show(wide in words)
        show(wide + 256 in words)
        show(big in longs)
        show(negative in signed)
        show(wide in [1, 2000])
        show(wide in 1999 to 2000)
        show(wide not in 0 to 1999)
        show(negative in -1 to 1)
        show(negative in 5 downto 0)
        text[0] = 0
        show(small in text)
        txt.nl()
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
