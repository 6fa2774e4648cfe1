; targets: virtual virtual32 c64 qemu68k
; expected from: each initial value equals its twin, which is calculated at run time.
%import textio
%zeropage basicsafe
main {
    ubyte[4] row
    long low_word = lsw(&row) as long
    long far_low_word = lsw((&row as long) + $10000) as long
    long signed = ((&row + 40000) as word) as long
    long wrapped = ((&row as uword) + 65535) as long
    ubyte second_byte = msb(lsw((&row as long) + $10000))
    long[] inside = [&row + 4, &row - 1]

    sub start() {
        pointer @shared address = &row
        show(low_word == (lsw(address) as long))
        show(far_low_word == (lsw(address) as long))
        show(signed == (((address + 40000) as word) as long))
        show(wrapped == (((address as uword) + 65535) as long))
        show(second_byte == msb(lsw(address)))
        show(inside[0] == (address as long) + 4 and inside[1] == (address as long) - 1)
    }

    sub show(bool holds) {
        txt.print_bool(holds)
        txt.nl()
    }
}
