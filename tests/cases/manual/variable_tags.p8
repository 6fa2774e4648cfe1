; targets: virtual virtual32 c64 qemu68k
; Tags change where a variable lives, never its value.
%import textio
%zeropage basicsafe

main {
    ubyte @zp preferred = 1
    uword @requirezp required = 2000
    word @nozp elsewhere = -3
    long @shared kept = 400000
    ubyte[3] @zp near = [7, 8, 9]
    uword[2] @nosplit @shared whole = [1, 2]

    sub start() {
        ubyte a, b, c = 11, 22, 33
        uword d, e = 500
        ubyte f, g = pair()
        preferred += near[2]
        required += whole[1]
        show(preferred)
        show(required)
        show(elsewhere)
        show(kept)
        show(a + b + c)
        show(d + e)
        show(f - g)
        txt.nl()
    }

    sub pair() -> ubyte, ubyte {
        return 9, 4
    }

    sub show(T value) generic(T) {
        txt.spc()
        txt.print_l(value as long)
    }
}

; expected from: working through the program
