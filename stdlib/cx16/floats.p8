; Floating-point numbers. Importing this module makes the `float` type available.
; The routines with names in capitals are in ROM bank 4, which importing this module leaves selected.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_rom_floats
%import prog8_rom_entries

floats {
    const uword FAC_ADDR = $c3

    ; FAC1 = |FAC1|
    extsub $fe4e = ABS() clobbers(A,X,Y)
    ; FAC1 = atan(FAC1)
    extsub $fe48 = ATN() clobbers(A,X,Y)
    ; Turns FAC1 into a big-endian word in the last two bytes of its mantissa.
    extsub $fe00 = AYINT() clobbers(A,X,Y)
    ; FAC2 = a float in memory
    extsub $fe5a = CONUPK(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = cos(FAC1)
    extsub $fe3f = COS() clobbers(A,X,Y)
    ; FAC1 = |FAC1| / 10
    extsub $fe7e = DIV10() clobbers(A,X,Y)
    ; FAC1 = e to the power FAC1
    extsub $fe3c = EXP() clobbers(A,X,Y)
    ; FAC1 += a float in memory
    extsub $fe18 = FADD(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 += 0.5
    extsub $fe6f = FADDH() clobbers(A,X,Y)
    ; FAC1 += FAC2
    extsub $fe1b = FADDT() clobbers(A,X,Y)
    ; 0, 1 or 255 as FAC1 equals, exceeds or is below a float in memory.
    extsub $fe54 = FCOMP(uword mflpt @AY) clobbers(X,Y) -> ubyte @A
    ; FAC1 = a float in memory / FAC1
    extsub $fe24 = FDIV(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = FAC2 / FAC1
    extsub $fe27 = FDIVT() clobbers(A,X,Y)
    ; FAC1 += a byte
    extsub $fe90 = FINLOG(byte value @A) clobbers(A,X,Y)
    ; FAC1 = the byte in A
    extsub $fe87 = FLOAT() clobbers(A,X,Y)
    ; FAC1 = the first two bytes of its mantissa, with the exponent in X and the carry set for a positive value
    extsub $fe0f = FLOATC() clobbers(A,X,Y)
    ; FAC1 = the word in the first two bytes of its mantissa, with the exponent in X
    extsub $fe8a = FLOATS() clobbers(A,X,Y)
    ; FAC1 *= a float in memory
    extsub $fe1e = FMULT(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 *= FAC2
    extsub $fe21 = FMULTT() clobbers(A,X,Y)
    ; FAC1 as text, at the bottom of the stack page.
    extsub $fe06 = FOUT() clobbers(X) -> str @AY
    ; FAC1 = FAC2 to the power of a float in memory
    extsub $fe36 = FPWR(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = FAC2 to the power FAC1
    extsub $fe39 = FPWRT() clobbers(A,X,Y)
    ; FAC1 = a float in memory - FAC1
    extsub $fe12 = FSUB(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = FAC2 - FAC1
    extsub $fe15 = FSUBT() clobbers(A,X,Y)
    ; FAC1 as a uword, its low byte first.
    extsub $fe0c = GETADR() clobbers(X) -> ubyte @Y, ubyte @A
    ; FAC1 = a word
    extsub $fe03 = GIVAYF(ubyte lo @Y, ubyte hi @A) clobbers(A,X,Y)
    ; FAC1 = floor(FAC1)
    extsub $fe2d = INT() clobbers(A,X,Y)
    ; FAC1 = ln(FAC1)
    extsub $fe2a = LOG() clobbers(A,X,Y)
    ; FAC2 = FAC1, rounded
    extsub $fe6c = MOVAF() clobbers(A,X)
    ; FAC2 = FAC1
    extsub $fe81 = MOVEF() clobbers(A,X)
    ; FAC1 = FAC2
    extsub $fe69 = MOVFA() clobbers(A,X)
    ; FAC1 = a float in memory
    extsub $fe63 = MOVFM(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = a float in memory
    extsub $fe60 = MOVFRM(uword mflpt @AY) clobbers(A,X,Y)
    ; Stores FAC1 in memory.
    extsub $fe66 = MOVMF(uword mflpt @XY) clobbers(A,X,Y)
    ; FAC1 *= 10
    extsub $fe7b = MUL10() clobbers(A,X,Y)
    ; Takes the two's complement of FAC1's mantissa.
    extsub $fe78 = NEGFAC() clobbers(A)
    ; FAC1 = -FAC1
    extsub $fe33 = NEGOP() clobbers(A)
    ; Normalizes FAC1.
    extsub $fe75 = NORMAL() clobbers(A,X,Y)
    ; Turns FAC1 into a big-endian long in its mantissa.
    extsub $fe8d = QINT() clobbers(A,X,Y)
    ; FAC1 = RND(FAC1), as in BASIC
    extsub $fe57 = RND() clobbers(A,X,Y)
    ; FAC1 = a random number
    extsub $fe57 = RND_0() clobbers(A,X,Y)
    ; FAC2 = a float in memory
    extsub $fe5d = ROMUPK(uword mflpt @AY) clobbers(A,X,Y)
    ; Rounds FAC1 to 32 bits.
    extsub $fe4b = ROUND() clobbers(A,X,Y)
    ; FAC1 = sgn(FAC1)
    extsub $fe84 = SGN() clobbers(A,X,Y)
    ; 0, 1 or 255, for FAC1's sign.
    extsub $fe51 = SIGN() clobbers(X,Y) -> ubyte @A
    ; FAC1 = sin(FAC1)
    extsub $fe42 = SIN() clobbers(A,X,Y)
    ; FAC1 = sqrt(FAC1)
    extsub $fe30 = SQR() clobbers(A,X,Y)
    ; FAC1 = tan(FAC1)
    extsub $fe45 = TAN() clobbers(A,X,Y)
    ; The number in a text.
    extsub $fe09 = VAL_1(str string @XY, ubyte length @A) clobbers(A,X,Y) -> float @FAC1
    ; FAC1 = 0
    extsub $fe72 = ZEROFC() clobbers(A,X,Y)

    ; Puts a byte in FAC1.
    asmsub FREADSA(byte value @A) clobbers(A,X,Y) {
        GIVAYFAY(value as uword)
    }

    ; Puts a ubyte in FAC1.
    asmsub FREADUY(ubyte value @Y) {
        GIVAYF(value, 0)
    }

    ; Three bytes as an unsigned number.
    asmsub FREADU24AXY(ubyte lo @A, ubyte mid @X, ubyte hi @Y) clobbers(A,X,Y) -> float @FAC1 {
        return mklong(0, hi, mid, lo) as float
    }

    ; The jiffy clock.
    asmsub time() -> float @FAC1 {
        return cbm.RDTIML() as float
    }
}
