; Floating-point numbers. Importing this module makes the `float` type available.
; The routines with names in capitals are in the BASIC ROM, which stays banked in for a program that calls them.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_rom_floats
%import prog8_rom_entries

floats {
    const uword FAC_ADDR = $61

    ; FAC1 = |FAC1|
    extsub $bc58 = ABS()
    ; FAC1 = atan(FAC1)
    extsub $e30e = ATN() clobbers(A,X,Y)
    ; Turns FAC1 into a big-endian word in the last two bytes of its mantissa.
    extsub $b1bf = AYINT() clobbers(A,X,Y)
    ; FAC2 = a float in memory
    extsub $ba8c = CONUPK(uword mflpt @AY) clobbers(A,Y)
    ; FAC1 = cos(FAC1)
    extsub $e264 = COS() clobbers(A,X,Y)
    ; FAC1 = |FAC1| / 10
    extsub $bafe = DIV10() clobbers(A,X,Y)
    ; FAC1 = e to the power FAC1
    extsub $bfed = EXP() clobbers(A,X,Y)
    ; FAC1 += a float in memory
    extsub $b867 = FADD(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 += 0.5
    extsub $b849 = FADDH() clobbers(A,X,Y)
    ; FAC1 += FAC2
    extsub $b86a = FADDT() clobbers(A,X,Y)
    ; FAC2 = the float that $22 points at
    extsub $ba90 = FAREADMEM() clobbers(A,Y)
    ; 0, 1 or 255 as FAC1 equals, exceeds or is below a float in memory.
    extsub $bc5b = FCOMP(uword mflpt @AY) clobbers(X,Y) -> ubyte @A
    ; FAC1 = a float in memory / FAC1
    extsub $bb0f = FDIV(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = FAC2 / FAC1
    extsub $bb12 = FDIVT() clobbers(A,X,Y)
    ; FAC1 += a byte
    extsub $bd7e = FINLOG(byte value @A) clobbers(A,X,Y)
    ; FAC1 *= a float in memory
    extsub $ba28 = FMULT(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 *= FAC2
    extsub $ba2b = FMULTT() clobbers(A,X,Y)
    ; FAC1 as text, at the bottom of the stack page.
    extsub $bddd = FOUT() clobbers(X) -> uword @AY
    ; Prints FAC1 and starts a new line.
    extsub $aabc = FPRINTLN() clobbers(A,X,Y)
    ; FAC1 = FAC2 to the power of a float in memory
    extsub $bf78 = FPWR(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = FAC2 to the power FAC1
    extsub $bf7b = FPWRT() clobbers(A,X,Y)
    ; FAC1 = the float that $22 points at
    extsub $bba6 = FREADMEM() clobbers(A,Y)
    ; FAC1 = a byte
    extsub $bc3c = FREADSA(byte value @A) clobbers(A,X,Y)
    ; FAC1 = the number in the text that $22 points at
    extsub $b7b5 = FREADSTR(ubyte length @A) clobbers(A,X,Y)
    ; FAC1 = a ubyte
    extsub $b3a2 = FREADUY(ubyte value @Y) clobbers(A,X,Y)
    ; FAC1 = a float in memory - FAC1
    extsub $b850 = FSUB(uword mflpt @AY) clobbers(A,X,Y)
    ; FAC1 = FAC2 - FAC1
    extsub $b853 = FSUBT() clobbers(A,X,Y)
    ; FAC1 as a uword, its low byte first.
    extsub $b7f7 = GETADR() clobbers(X) -> ubyte @Y, ubyte @A
    ; FAC1 = a word
    extsub $b391 = GIVAYF(ubyte lo @Y, ubyte hi @A) clobbers(A,X,Y)
    ; FAC1 = floor(FAC1)
    extsub $bccc = INT() clobbers(A,X,Y)
    ; FAC1 = ln(FAC1)
    extsub $b9ea = LOG() clobbers(A,X,Y)
    ; FAC2 = FAC1, rounded
    extsub $bc0c = MOVAF() clobbers(A,X)
    ; FAC2 = FAC1
    extsub $bc0f = MOVEF() clobbers(A,X)
    ; FAC1 = FAC2
    extsub $bbfc = MOVFA() clobbers(A,X)
    ; FAC1 = a float in memory
    extsub $bba2 = MOVFM(uword mflpt @AY) clobbers(A,Y)
    ; Stores FAC1 in memory.
    extsub $bbd4 = MOVMF(uword mflpt @XY) clobbers(A,Y)
    ; FAC1 *= 10
    extsub $bae2 = MUL10() clobbers(A,X,Y)
    ; FAC1 = -FAC1
    extsub $bfb4 = NEGOP() clobbers(A)
    ; Normalizes FAC1.
    extsub $b8d7 = NORMAL() clobbers(A)
    ; FAC1 = ~FAC1, as a word
    extsub $aed4 = NOTOP() clobbers(A,X,Y)
    ; Turns FAC1 into a big-endian long in its mantissa.
    extsub $bc9b = QINT() clobbers(A,X,Y)
    ; FAC1 = RND(FAC1), as in BASIC
    extsub $e097 = RND() clobbers(A,X,Y)
    ; FAC1 = sgn(FAC1)
    extsub $bc39 = SGN() clobbers(A,X,Y)
    ; 0, 1 or 255, for FAC1's sign.
    extsub $bc2b = SIGN() -> ubyte @A
    ; FAC1 = sin(FAC1)
    extsub $e26b = SIN() clobbers(A,X,Y)
    ; FAC1 = sqrt(FAC1)
    extsub $bf71 = SQR() clobbers(A,X,Y)
    ; FAC1 = sqrt(FAC2)
    extsub $bf74 = SQRA() clobbers(A,X,Y)
    ; FAC1 = tan(FAC1)
    extsub $e2b4 = TAN() clobbers(A,X,Y)

    ; Three bytes as an unsigned number.
    asmsub FREADU24AXY(ubyte lo @A, ubyte mid @X, ubyte hi @Y) clobbers(A,X,Y) -> float @FAC1 {
        return mklong(0, hi, mid, lo) as float
    }

    ; The jiffy clock.
    asmsub time() -> float @FAC1 {
        return cbm.RDTIML() as float
    }

    ; Puts three bytes in FAC1, as a signed number.
    asmsub FREADS24AXY(ubyte lo @A, ubyte mid @X, ubyte hi @Y) clobbers(A,X,Y) {
        load(mklong(hi, mid, lo, 0) >> 8 as float)
    }

    private sub mantissa() -> long {
        return mklong(@(FAC_ADDR + 1), @(FAC_ADDR + 2), @(FAC_ADDR + 3), @(FAC_ADDR + 4))
    }

    ; Turns the big-endian long in FAC1's mantissa into a float.
    asmsub FREADS32() clobbers(A,X,Y) {
        load(mantissa() as float)
    }

    ; Like FREADS32, for an unsigned number.
    asmsub FREADUS32() clobbers(A,X,Y) {
        float value = mantissa() as float
        load(if value < 0.0 then value + 4294967296.0 else value)
    }
}
