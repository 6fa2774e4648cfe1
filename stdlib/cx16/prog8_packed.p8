; Drawing on VERA's bitmaps that have several pixels to a byte. Here x and lengths count bits, not pixels.
%option no_symbol_prefixing, ignore_unused

prog8_packed {
    ; Points port 0, without a step, at the byte that holds a bit.
    overload aim(T ink, uword x, uword y) generic(T)

    ; The paint: of a byte's bits that it covers, it first clears those in `erased`, then inverts those in `flipped`.
    ubyte @zp @scratch erased, flipped

    ; A byte's bits from one on to its right end, which is bit 0.
    private ubyte[9] rest_of_byte = [255, 127, 63, 31, 15, 7, 3, 1, 0]

    uword @zp @scratch offset

    ; Points port 0, without a step, at `offset` in a row. A row has 5 << `doublings` bytes.
    asmsub aim_in_row(uword row @AY, ubyte doublings @X) clobbers(A,X,Y) {
        %asm {{
            stz  cx16.VERA_CTRL
            sta  P8ZP_SCRATCH_REG
            sty  P8ZP_SCRATCH_B1
            asl  a
            rol  P8ZP_SCRATCH_B1
            asl  a
            rol  P8ZP_SCRATCH_B1
            adc  P8ZP_SCRATCH_REG
            sta  P8ZP_SCRATCH_REG
            tya
            adc  P8ZP_SCRATCH_B1
-           asl  P8ZP_SCRATCH_REG
            rol  a
            dex
            bne  -
            tay
            bcc  +
            inx                         ; X is the bank
            clc
+           lda  P8ZP_SCRATCH_REG
            adc  offset
            sta  cx16.VERA_ADDR_L
            tya
            adc  offset+1
            sta  cx16.VERA_ADDR_M
            bcc  +
            inx
+           stx  cx16.VERA_ADDR_H
            rts
        }}
    }

    ; Paints some bits of the byte at port 0.
    asmsub paint(ubyte bits @A) clobbers(A) {
        %asm {{
            sta  P8ZP_SCRATCH_B1
            lda  cx16.VERA_DATA0
            and  erased
            eor  flipped
            and  P8ZP_SCRATCH_B1
            eor  cx16.VERA_DATA0
            sta  cx16.VERA_DATA0
            rts
        }}
    }

    ; Paints some of eight bits, which start `shift` bits into the byte at port 0.
    asmsub stamp(ubyte bits @A, ubyte shift @X) clobbers(A,X) {
        %asm {{
            stz  P8ZP_SCRATCH_REG
            cpx  #0
            beq  +
-           lsr  a
            ror  P8ZP_SCRATCH_REG
            dex
            bne  -
+           jsr  paint
            ldx  P8ZP_SCRATCH_REG
            beq  _done
            lda  #prog8_vera.STEP_1
            jsr  _move
            txa
            jsr  paint
            lda  #prog8_vera.STEP_1 | prog8_vera.BACKWARDS
_move       tsb  cx16.VERA_ADDR_H
            bit  cx16.VERA_DATA0
            trb  cx16.VERA_ADDR_H
_done       rts
        }}
    }

    ; Paints to the right. A paint that covers whole bytes must erase all of their bits, unless it `inverts` them all.
    sub horizontal(T ink, uword x, uword y, uword length, bool inverts) generic(T) {
        if length == 0
            return
        aim(ink, x, y)
        ubyte first = lsb(x) & 7
        ubyte bits = rest_of_byte[first]
        uword last = length - 1 + first
        ubyte after_last = rest_of_byte[(lsb(last) & 7) + 1]
        uword more_bytes = last >> 3
        if more_bytes != 0 {
            paint(bits)
            prog8_vera.start_steps(prog8_vera.STEP_1)
            prog8_vera.skip()
            more_bytes--
            if more_bytes != 0 {
                if inverts {
                    prog8_vera.inverted = 255
                    prog8_vera.alter(more_bytes, 255)
                } else {
                    prog8_vera.fill(flipped, more_bytes)
                }
            }
            prog8_vera.stop_steps()
            bits = 255
        }
        paint(bits & ~after_last)
    }

    ; Paints some bits of the byte at port 0, and of those that follow it by a step.
    sub vertical(ubyte bits, ubyte step_bits, uword length) {
        prog8_vera.start_steps(step_bits)
        prog8_vera.inverted = bits & flipped
        prog8_vera.alter(length, ~(bits & erased))
    }

    ; The first bit from x on that differs from a byte's `pattern`. If there is none before `limit`, a place from there
    ; up to the next whole byte.
    sub run_end(T ink, uword x, uword y, ubyte pattern, uword limit) -> uword generic(T) {
        aim(ink, x, y)
        prog8_vera.start_steps(prog8_vera.STEP_1)
        ubyte different = (cx16.VERA_DATA0 ^ pattern) & rest_of_byte[lsb(x) & 7]
        x &= $fff8
        while different == 0 {
            x += 8
            if x >= limit
                return x
            different = cx16.VERA_DATA0 ^ pattern
        }
        ubyte same = 0
        while different < 128 {
            different <<= 1
            same++
        }
        return x | same
    }

    ; The place after the last bit before x that differs from a byte's `pattern`, or 0.
    sub run_start(T ink, uword x, uword y, ubyte pattern) -> uword generic(T) {
        aim(ink, x, y)
        prog8_vera.start_steps(prog8_vera.STEP_1 | prog8_vera.BACKWARDS)
        ubyte different = (cx16.VERA_DATA0 ^ pattern) & ~rest_of_byte[lsb(x) & 7]
        x &= $fff8
        while different == 0 {
            if x == 0
                return 0
            x -= 8
            different = cx16.VERA_DATA0 ^ pattern
        }
        ubyte before = 0
        do {
            different <<= 1
            before++
        } until different == 0
        return x + before
    }
}
