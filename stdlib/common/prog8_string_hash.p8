; The hash of `strings`. The 6502 has its own version.
%option no_symbol_prefixing, ignore_unused

strings {
    %option merge

    ; An 8-bit hash: from 179, rotate left through a carry and exclusive-or each character.
    asmsub hash(str string @AY @D0) -> ubyte @A @D0 {
        ubyte value = 179
        ubyte carried = 0
        while @(string) != 0 {
            ubyte rotated = value << 1 | carried
            carried = value >> 7
            value = rotated ^ @(string)
            string++
        }
        return value
    }
}
