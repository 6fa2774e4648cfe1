; Run-length coding, and decoders for ZX0 and TSCrunch.
%option ignore_unused
%import shared_compression

compression {
    ; Unpacks PackBits data into video memory.
    asmsub decode_rle_vram(uword compressed @R0, ubyte vbank @X, uword vaddr @AY) {
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR = vaddr
        cx16.VERA_ADDR_H = vbank | prog8_vera.STEP_1
        repeat {
            ubyte control = @(compressed)
            ubyte index = 1
            if control < 128 {
                repeat control + 1 {
                    cx16.VERA_DATA0 = compressed[index]
                    index++
                }
            } else {
                if control == 128
                    return
                ubyte value = compressed[1]
                control--
                do {
                    cx16.VERA_DATA0 = value
                    control++
                } until control == 0
                index = 2
            }
            compressed += index
        }
    }
}
