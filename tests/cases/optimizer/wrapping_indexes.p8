; targets: virtual virtual32 c64 qemu68k
; A byte index that wraps around stays inside its array.
%import textio
%zeropage basicsafe

main {
    ubyte[256] ring
    ubyte[8] small = [10, 11, 12, 13, 14, 15, 16, 17]
    ubyte @shared last = 255
    ubyte @shared none = 0

    sub start() {
        ring[0] = 5
        ring[255] = 6
        ubyte top = last
        ubyte bottom = none
        show(ring[top + 1])
        show(ring[bottom - 1])
        uword sum = 0
        ubyte i
        for i in 0 to last {
            if top < 8
                sum += small[top]
            sum += small[top + 1]
        }
        show(sum)
        for i in 250 to 255
            ring[i + 3] = i
        show(ring[2])
        show(ring[255])
    }

    sub show(uword value) {
        txt.print_uw(value)
        txt.spc()
    }
}

; expected from: working through the program
