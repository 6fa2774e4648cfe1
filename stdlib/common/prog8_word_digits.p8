; The decimal digits of a uword, for `conv`. The 6502 has its own version.
%option no_symbol_prefixing, ignore_unused

conv {
    %option merge

    private ubyte[6] @scratch word_digits        ; five and a terminator

    ; The hundreds, tens and ones of a uword as digits.
    asmsub internal_uword2decimal(uword value @AY) -> ubyte @Y, ubyte @A, ubyte @X {
        for place in 4 downto 0 {
            word_digits[place] = lsb(value % 10) | '0'
            value /= 10
        }
        word_digits[5] = 0
        return word_digits[2], word_digits[3], word_digits[4]
    }

    ; Writes a uword at an index of string_out, and ends the text there.
    private sub put_uword(uword value, ubyte at) -> str {
        void, void, void = internal_uword2decimal(value)
        ubyte place = 255
        do {
            place++
        } until word_digits[place] != '0' or place == 4
        do {
            string_out[at] = word_digits[place]
            at++
            place++
        } until place == 5
        string_out[at] = 0
        return &string_out
    }
}
