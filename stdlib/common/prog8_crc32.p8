; The step of the CRC-32 in `math`. The 6502 has its own version.
%option no_symbol_prefixing, ignore_unused

math {
    %option merge

    ; Adds a byte to the CRC-32.
    sub crc32_update(ubyte value) {
        long crc = mklong2(cx16.r15, cx16.r14 ^ value)
        repeat 8 {
            bool odd = lsb(crc) & 1 != 0
            crc = crc >> 1 & $7fffffff
            if odd
                crc ^= $edb88320
        }
        cx16.r14 = lsw(crc)
        cx16.r15 = msw(crc)
    }
}
