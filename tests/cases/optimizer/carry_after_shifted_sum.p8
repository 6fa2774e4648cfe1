; expected from: arithmetic
; A sum of a shifted byte and a bool never carries, but the rotation that it becomes on the 6502 does.
%import textio
%zeropage basicsafe

main {
    uword check
    ubyte @shared level = 128
    ubyte[] @shared values = [96, 32, 255, 0]

    sub mix(ubyte value) {
        ubyte shifted = value << 2
        check = check * 3 + ((shifted + ((level < 254) as ubyte)) as uword)
        txt.print_uw(check)
        txt.nl()
    }

    sub start() {
        for value in values  mix(value)
        mix(level)
    }
}
