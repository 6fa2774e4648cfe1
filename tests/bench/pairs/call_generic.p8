; targets: virtual c64 qemu68k
; Mixes bytes and words into a checksum, with an overload. call_plain.p8 does it with a sub for each type.
%import textio
%zeropage basicsafe

main {
    uword checksum

    overload mix(T value) generic(T)
    case mix(ubyte value) { checksum = (checksum << 1) + value }
    case mix(uword value) { checksum = (checksum >> 1) ^ value }

    sub start() {
        uword wide = 1
        repeat 20 {
            for ubyte narrow in 0 to 249 {
                wide += 997
                mix(narrow)
                mix(wide)
                mix(msb(wide))
            }
        }
        txt.print_uw(checksum)
        txt.nl()
    }
}

; expected from: models.benchmarks.mixed_widths
