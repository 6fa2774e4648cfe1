; targets: virtual virtual32 c64 qemu68k
; A walk through memory is right for every length near a multiple of 256, and so is its pointer afterwards.
%import textio
%zeropage basicsafe

main {
    const pointer buffer = memory("buffer", 1100, 0)
    uword[] lengths = [0, 1, 255, 256, 257, 511, 512, 513, 1024]

    sub start() {
        uword at
        for at in 0 to 1099
            buffer[at] = lsb(at) ^ msb(at)
        for length in lengths {
            ^^ubyte next = buffer + 3
            uword sum = 0
            repeat length {
                sum += next^^
                next++
            }
            show(sum)
            show(lsw(((next as pointer) - buffer) as long))
            show(find(200, length))
        }
    }

    sub find(ubyte wanted, uword length) -> uword {
        uword at
        for at in 250 to length {
            if buffer[at] == wanted
                return at
        }
        return 9999
    }

    sub show(uword value) {
        txt.print_uw(value)
        txt.spc()
    }
}

; expected from: models.loops.walks_across_pages
