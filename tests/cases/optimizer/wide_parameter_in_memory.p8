; targets: virtual c64 qemu68k
; Only the low word of a23 is used, after loops that want every register. Callers still pass all four bytes.
%import textio
%option no_sysinit
main {
    uword check
    ubyte @shared g1 = 47
    byte g2 = 127
    uword @shared g3 = 23628
    long g5 = -1225394114
    word @shared g6 = 8
    word @shared g8 = 1
    byte g9 = 3
    word[40] @nosplit table10 = [4, -16384, -32767, -32767, -512, -32767, 7244, -32767, -32767, 2, 7, 2048, 2277, 1, -12000, -13740, -4, -32767, 33, 7, -32767, 1, 6, -1, 3, 2, 10, -8193, -2340, -9894, 32767, 19200, -256, 32767, 0, -129, -32767, 32767, 1, 1]
    sub mix(uword value) {
        check = check * 3 + value
    }
    sub show(long value) {
        txt.print_l(value)
        txt.nl()
    }
    sub f11(T value, T a14) -> ubyte generic(T) {
        T v12
        ubyte v15
        repeat 17 {
            when v15 {
                0 -> {
                    v15 = (g1 + g1)
                }
                1 -> {
                    mix((((value != 0) as ubyte) as uword))
                    g1 *= (g1 + g1)
                }
                2 -> {
                    if (v12 <= v12) {
                        return g1
                    }
                }
                3 -> {
                    if (table10[(g1 & 31)] != 1) {
                        break
                    }
                }
                4 -> {
                }
                5 -> {
                    if (value == a14) {
                        continue
                    }
                    v15 = 1
                }
                else -> {
                    table10[(g1 & 31)] = (((g1 as word) + (g6 + g8)) + (((g2 as word) * (g2 as word) as word) & 1 as word))
                    a14 = ((g5 as T) + a14)
                }
            }
        }
        return g1
    }
    sub f17(long a23, word a24, byte a25) -> word {
        uword v18
        ubyte v19
        ubyte v21
        uword v22
        ubyte i26
        ubyte i27
        v18 = g3
        v22 = v18
        i26 = 0
        while i26 < 4 and ((v19 >= v21) or (g9 < 6)) {
            i26++
            for i27 in 0 to v19 step 7 {
                v21 = f11((i27 as uword), ((i26 as uword) + v22))
            }
        }
        return ((a23 - g5) as word)
    }
    sub start() {
        uword v37
        ubyte v38
        g6 = f17(g5, 8193, ((v38 <= 26) as byte))
        show(check)
        g8 = f17(mklong2(v37, g3), 8192, g2)
    }
}

; expected from: working through the program
