; targets: virtual c64 qemu68k
; Mixes bytes and words into a checksum, with a sub for each type. call_generic.p8 does it with an overload.
%import textio
%zeropage basicsafe

main {
    uword checksum

    sub mix_byte(ubyte value) { checksum = (checksum << 1) + value }
    sub mix_word(uword value) { checksum = (checksum >> 1) ^ value }

    sub start() {
        uword wide = 1
        repeat 20 {
            for ubyte narrow in 0 to 249 {
                wide += 997
                mix_byte(narrow)
                mix_word(wide)
                mix_byte(msb(wide))
            }
        }
        txt.print_uw(checksum)
        txt.nl()
    }
}

; expected from: models.benchmarks.mixed_widths
