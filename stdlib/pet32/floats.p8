; Floating-point numbers. Importing this module makes the `float` type available.
; The routines with names in capitals are in the BASIC ROM.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_rom_floats
%import prog8_rom_entries

floats {
    const uword FAC_ADDR = $5e

    ; FAC1 = |FAC1|
    extsub $cd8e = ABS()
    ; FAC1 = atan(FAC1)
    extsub $d32c = ATN() clobbers(A,X,Y)
    ; Turns FAC1 into a big-endian word in the last two bytes of its mantissa.
    extsub $c2ea = AYINT() clobbers(A,X,Y)
    ; FAC2 = a float in memory
    extsub $cbc2 = CONUPK(uword mflpt @AY) clobbers(A,Y)
    ; FAC1 = cos(FAC1)
    extsub $d282 = COS() clobbers(A,X,Y)
    ; FAC1 = |FAC1| / 10
    extsub $cc34 = DIV10() clobbers(A,X,Y)
    ; FAC1 = e to the power FAC1
    extsub $d184 = EXP() clobbers(A,X,Y)
    ; FAC1 += a float in memory
    extsub $c99d = FADD(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 += 0.5
    extsub $c97f = FADDH() clobbers(A,X,Y)
    ; FAC1 += FAC2
    extsub $c9a0 = FADDT() clobbers(A,X,Y)
    ; 0, 1 or 255 as FAC1 equals, exceeds or is below a float in memory.
    extsub $cd91 = FCOMP(uword mflpt @AY) clobbers(X,Y) -> ubyte @A
    ; FAC1 = a float in memory / FAC1
    extsub $cc45 = FDIV(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = FAC2 / FAC1
    extsub $cc48 = FDIVT() clobbers(A,X,Y)
    ; FAC1 *= a float in memory
    extsub $cb5e = FMULT(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 *= FAC2
    extsub $cb61 = FMULTT() clobbers(A,X,Y)
    ; FAC1 as text, at the bottom of the stack page.
    extsub $cf93 = FOUT() clobbers(X) -> uword @AY
    ; FAC1 = FAC2 to the power FAC1
    extsub $d112 = FPWRT() clobbers(A,X,Y)
    ; FAC1 = a float in memory - FAC1
    extsub $c986 = FSUB(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = FAC2 - FAC1
    extsub $c989 = FSUBT() clobbers(A,X,Y)
    ; FAC1 as a uword, its low byte first.
    extsub $c92d = GETADR() clobbers(X) -> ubyte @Y, ubyte @A
    ; FAC1 = a word
    extsub $c4bc = GIVAYF(ubyte lo @Y, ubyte hi @A) clobbers(A,X,Y)
    ; FAC1 = floor(FAC1)
    extsub $ce02 = INT() clobbers(A,X,Y)
    ; FAC1 = ln(FAC1)
    extsub $cb20 = LOG() clobbers(A,X,Y)
    ; FAC2 = FAC1, rounded
    extsub $cd42 = MOVAF() clobbers(A,X)
    ; FAC2 = FAC1
    extsub $cd45 = MOVEF() clobbers(A,X)
    ; FAC1 = FAC2
    extsub $cd32 = MOVFA() clobbers(A,X)
    ; FAC1 = a float in memory
    extsub $ccd8 = MOVFM(uword mflpt @AY) clobbers(A,Y)
    ; Stores FAC1 in memory.
    extsub $cd0a = MOVMF(uword mflpt @XY) clobbers(A,Y)
    ; FAC1 *= 10
    extsub $cc18 = MUL10() clobbers(A,X,Y)
    ; FAC1 = -FAC1
    extsub $d14b = NEGOP() clobbers(A)
    ; Normalizes FAC1.
    extsub $ca0d = NORMAL() clobbers(A)
    ; Turns FAC1 into a big-endian long in its mantissa.
    extsub $cdd1 = QINT() clobbers(A,X,Y)
    ; FAC1 = RND(FAC1), as in BASIC
    extsub $d229 = RND() clobbers(A,X,Y)
    ; FAC1 = sgn(FAC1)
    extsub $cd6f = SGN() clobbers(A,X,Y)
    ; 0, 1 or 255, for FAC1's sign.
    extsub $cd61 = SIGN() -> ubyte @A
    ; FAC1 = sin(FAC1)
    extsub $d289 = SIN() clobbers(A,X,Y)
    ; FAC1 = sqrt(FAC1)
    extsub $d108 = SQR() clobbers(A,X,Y)
    ; FAC1 = tan(FAC1)
    extsub $d2d2 = TAN() clobbers(A,X,Y)

    ; Puts a byte in FAC1.
    asmsub FREADSA(byte value @A) clobbers(A,X,Y) {
        GIVAYFAY(value as uword)
    }

    ; Puts a ubyte in FAC1.
    asmsub FREADUY(ubyte value @Y) clobbers(A,X,Y) {
        GIVAYF(value, 0)
    }
}
