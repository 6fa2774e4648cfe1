; The part of prog8_rom_math that is for Commodore's own BASIC, and not for the X16's.
%option enable_floats, no_symbol_prefixing, ignore_unused

prog8_rom_math {
    %option merge

    private const ubyte SECOND_SIGN = floats.FAC_ADDR + 13
    private const ubyte SIGNS_DIFFER = floats.FAC_ADDR + 14
    private const ubyte ROUNDING_BYTE = floats.FAC_ADDR + 15

    ; The ROM's forms for FAC2 expect what loading it leaves behind: the signs compared, and FAC1's exponent in the flags.
    asmsub multiply_second(float first @FAC1) -> float @FAC1 {
        %asm {{
            lda  SIGN_BYTE
            eor  SECOND_SIGN
            sta  SIGNS_DIFFER
            lda  floats.FAC_ADDR
            jmp  floats.FMULTT
        }}
    }

    asmsub divide_into_second(float first @FAC1) -> float @FAC1 {
        %asm {{
            lda  SIGN_BYTE
            eor  SECOND_SIGN
            sta  SIGNS_DIFFER
            lda  floats.FAC_ADDR
            jmp  floats.FDIVT
        }}
    }
}
