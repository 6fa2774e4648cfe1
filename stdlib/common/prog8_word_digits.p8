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
}
