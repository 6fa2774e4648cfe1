; Run-length coding, and decoders for ZX0 and TSCrunch.
%option ignore_unused
%import shared_compression

compression {
    ; Unpacks PackBits data into video memory.
    asmsub decode_rle_vram(uword compressed @R0, ubyte vbank @X, uword vaddr @AY) {
        prog8_vera.aim(vbank | prog8_vera.STEP_1, vaddr)
        repeat {
            ubyte control = @(compressed)
            compressed++
            if control == 128
                return
            if control < 128 {
                prog8_vera.send(compressed, control + 1)
                compressed += control + 1
            } else {
                prog8_vera.fill(@(compressed), 1 - control)
                compressed++
            }
        }
    }
}
