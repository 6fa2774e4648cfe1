; Quick filling, copying and multiplying with VERA FX. These routines change both of VERA's ports.
%option no_symbol_prefixing, ignore_unused

verafx {
    ; Bits of VERA_FX_CTRL
    private const ubyte TRANSPARENT = $80
    private const ubyte CACHE_WRITE = $40
    private const ubyte CACHE_FILL = $20

    private const uword FIRST_WITH_FX = $0301   ; version 0.3.1
    private const uword PRODUCT = $f9bc     ; in bank 1, just below the PSG's registers

    ; Whether VERA is new enough to have FX.
    sub available() -> bool {
        ubyte control = cx16.VERA_CTRL
        cx16.VERA_CTRL = prog8_vera.SELECT_VERSION
        bool present = cx16.VERA_DC_VER0 == $56 and (cx16.VERA_DC_VER1 != 0 or
                                                     mkword(cx16.VERA_DC_VER2, cx16.VERA_DC_VER3) >= FIRST_WITH_FX)
        cx16.VERA_CTRL = control
        return present
    }

    ; Fills video memory, four bytes at a time, with no regard to `transparency`. It is quickest from an address that
    ; is a multiple of four.
    sub clear(ubyte vbank, uword vaddr, ubyte data, uword num_longwords) {
        prog8_vera.aim(vbank | prog8_vera.STEP_4, vaddr)
        load_cache(mkword(data, data), mkword(data, data))
        ubyte effects = suspend_effects()
        if lsb(vaddr) & 3 == 0 {
            cx16.VERA_FX_CTRL = CACHE_WRITE
            prog8_vera.fill(0, num_longwords)
        } else {
            cx16.VERA_FX_CTRL = 0
            cx16.VERA_ADDR_H ^= prog8_vera.STEP_4 ^ prog8_vera.STEP_1
            repeat 4
                prog8_vera.fill(data, num_longwords)
        }
        resume_effects(effects)
    }

    ; Copies video memory upwards, four bytes at a time. It is quickest to an address that is a multiple of four.
    sub copy(ubyte srcbank, uword srcaddr, ubyte tgtbank, uword tgtaddr, uword num_longwords) {
        cx16.VERA_CTRL = 1
        cx16.VERA_ADDR_H = srcbank | prog8_vera.STEP_1
        cx16.VERA_ADDR = srcaddr
        prog8_vera.aim(tgtbank | prog8_vera.STEP_4, tgtaddr)
        ubyte effects = suspend_effects()
        if lsb(tgtaddr) & 3 == 0 {
            cx16.VERA_FX_CTRL = effects | CACHE_WRITE | CACHE_FILL
            copy_groups(num_longwords)
        } else {
            cx16.VERA_FX_CTRL = effects
            cx16.VERA_ADDR_H ^= prog8_vera.STEP_4 ^ prog8_vera.STEP_1
            repeat num_longwords {
                repeat 4  cx16.VERA_DATA0 = cx16.VERA_DATA1
            }
        }
        resume_effects(effects)
    }

    private asmsub copy_groups(uword count @XY) clobbers(A,X,Y) {
        %asm {{
            cpx  #0
            beq  _pages
_group      lda  cx16.VERA_DATA1        ; reading fills the cache
            lda  cx16.VERA_DATA1
            lda  cx16.VERA_DATA1
            lda  cx16.VERA_DATA1
            stz  cx16.VERA_DATA0
            dex
            bne  _group
_pages      dey
            cpy  #255
            bne  _group
            rts
        }}
    }

    ; The product of two words. Overwrites four bytes of video memory at $1f9bc.
    asmsub muls(word value1 @R0, word value2 @R1) clobbers(X) -> long @R0R1 {
        uword low = mult16(value1 as uword, value2 as uword)
        return mklong2(next_word(), low)
    }

    ; The lower half of the product of two words.
    asmsub muls16(word value1 @R0, word value2 @R1) clobbers(X) -> word @AY {
        return mult16(value1 as uword, value2 as uword) as word
    }

    ; The lower half of the product of two uwords.
    asmsub mult16(uword value1 @R0, uword value2 @R1) clobbers(X) -> uword @AY {
        prog8_vera.aim(1, PRODUCT)
        load_cache(value1, value2)
        cx16.VERA_CTRL = prog8_vera.SELECT_FX
        ubyte effects = cx16.VERA_FX_CTRL
        cx16.VERA_FX_CTRL = CACHE_WRITE
        cx16.VERA_FX_MULT = %10010000       ; clear the accumulator, and multiply
        cx16.VERA_DATA0 = 0
        cx16.VERA_FX_MULT = 0
        cx16.VERA_FX_CTRL = effects
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR_H = prog8_vera.STEP_1 | 1
        return next_word()
    }

    ; The product of two uwords, with its upper half in cx16.r0.
    sub mult(uword value1, uword value2) -> uword {
        uword low = mult16(value1, value2)
        uword high = next_word()

        ; VERA takes its factors as signed, which makes one from 32768 up too small by 65536.
        if value1 >= $8000
            high += value2
        if value2 >= $8000
            high += value1
        cx16.r0 = high
        return low
    }

    ; Makes writing a 0 to video memory leave the old byte.
    sub transparency(bool enable) {
        cx16.VERA_CTRL = prog8_vera.SELECT_FX
        if enable
            cx16.VERA_FX_CTRL |= TRANSPARENT
        else
            cx16.VERA_FX_CTRL &= ~TRANSPARENT
        cx16.VERA_CTRL = 0
    }

    private inline sub next_word() -> uword {
        ubyte low = cx16.VERA_DATA0
        return mkword(cx16.VERA_DATA0, low)
    }

    private inline sub load_cache(uword low, uword high) {
        cx16.VERA_CTRL = prog8_vera.SELECT_CACHE
        cx16.VERA_FX_CACHE_L = lsb(low)
        cx16.VERA_FX_CACHE_M = msb(low)
        cx16.VERA_FX_CACHE_H = lsb(high)
        cx16.VERA_FX_CACHE_U = msb(high)
    }

    ; Selects the FX registers and turns the multiplier off. Returns the effect that is to outlast the routine.
    private inline sub suspend_effects() -> ubyte {
        cx16.VERA_CTRL = prog8_vera.SELECT_FX
        cx16.VERA_FX_MULT = 0
        return cx16.VERA_FX_CTRL & TRANSPARENT
    }

    private inline sub resume_effects(ubyte effects) {
        cx16.VERA_FX_CTRL = effects
        cx16.VERA_CTRL = 0
    }
}
