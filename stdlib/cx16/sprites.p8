; VERA's 128 sprites. Number 0 is the mouse pointer.
%option ignore_unused

sprites {
    const ubyte SIZE_8 = 0
    const ubyte SIZE_16 = 1
    const ubyte SIZE_32 = 2
    const ubyte SIZE_64 = 3
    const ubyte COLORS_16 = 0
    const ubyte COLORS_256 = 128
    const uword VERA_SPRITEREGS = $fc00

    uword @zp @scratch sprite_reg                    ; the register that was used last, in bank 1

    ; The places of a sprite's registers
    private const ubyte IMAGE = 0
    private const ubyte X_POSITION = 2
    private const ubyte Y_POSITION = 4
    private const ubyte DEPTH_AND_FLIPS = 6
    private const ubyte SIZE_AND_PALETTE = 7

    private const word OFF_SCREEN = -64

    private sub aim(ubyte spritenum, ubyte register) {
        sprite_reg = mkword(spritenum >> 5 | msb(VERA_SPRITEREGS), spritenum << 3 | register)
        prog8_vera.aim(prog8_vera.STEP_1 | 1, sprite_reg)
    }

    private inline sub put(word value) {
        cx16.VERA_DATA0 = lsb(value)
        cx16.VERA_DATA0 = msb(value)
    }

    private sub take() -> word {
        ubyte low = cx16.VERA_DATA0
        return mkword(cx16.VERA_DATA0, low) as word
    }

    private sub change(ubyte spritenum, ubyte register, ubyte kept, ubyte bits) {
        aim(spritenum, register)
        cx16.VERA_ADDR_H = 1
        cx16.VERA_DATA0 = cx16.VERA_DATA0 & kept | bits
    }

    ; Sets a sprite up in front of both layers, but off the screen, at -64, -64. Its image is at a multiple of 32 in
    ; video memory.
    sub init(ubyte spritenum, ubyte databank, uword dataaddr, ubyte width_flag, ubyte height_flag, ubyte colors_flag,
            ubyte palette_offset) {
        aim(spritenum, IMAGE)
        put(dataaddr >> 5 | mkword(databank << 3 | colors_flag, 0) as word)
        put(OFF_SCREEN)
        put(OFF_SCREEN)
        cx16.VERA_DATA0 = %00001100
        cx16.VERA_DATA0 = (height_flag << 2 | width_flag) << 4 | palette_offset & 15
        cx16.VERA_DC_VIDEO |= %01000000
    }

    ; Clears all registers of some sprites, which hides them. Does nothing if they would go past the last sprite.
    sub reset(ubyte spritenum_start, ubyte count) {
        if spritenum_start >= 128 or count > 128 - spritenum_start
            return
        aim(spritenum_start, IMAGE)
        repeat count
            clear_next_sprite()
    }

    private inline asmsub clear_next_sprite() {
        %asm {{
            .rept 8
            stz  cx16.VERA_DATA0
            .endrept
        }}
    }

    ; Gives a sprite another image.
    sub data(ubyte spritenum, ubyte bank, uword addr) {
        addr >>= 5
        change(spritenum, IMAGE + 1, COLORS_256, bank << 3 | msb(addr))
        cx16.VERA_ADDR_L--
        cx16.VERA_DATA0 = lsb(addr)
    }

    ; The bank and address of a sprite's image.
    asmsub get_data_ptr(ubyte spritenum @A) -> ubyte @R1, uword @R0 {
        aim(spritenum, IMAGE)
        uword image = take() as uword
        return msb(image) >> 3 & 1, image << 5
    }

    ; Moves a sprite to a position.
    sub pos(ubyte spritenum, word xpos, word ypos) {
        aim(spritenum, X_POSITION)
        put(xpos)
        put(ypos)
    }

    ; Moves consecutive sprites to the positions in two split arrays of exactly `num_sprites` words.
    sub pos_batch(ubyte first_spritenum, ubyte num_sprites, uword xpositions_ptr @halves(num_sprites),
                  uword ypositions_ptr @halves(num_sprites)) {
        aim(first_spritenum, X_POSITION)
        uword x_highs = xpositions_ptr + num_sprites
        uword y_highs = ypositions_ptr + num_sprites
        ubyte index = 0
        while index != num_sprites {
            cx16.VERA_DATA0 = xpositions_ptr[index]
            cx16.VERA_DATA0 = x_highs[index]
            cx16.VERA_DATA0 = ypositions_ptr[index]
            cx16.VERA_DATA0 = y_highs[index]
            unroll 4  prog8_vera.skip()
            index++
        }
    }

    ; Like pos_batch, for consecutive words.
    sub pos_batch_nosplit(ubyte first_spritenum, ubyte num_sprites, uword xpositions_ptr @holds(num_sprites * 2),
                          uword ypositions_ptr @holds(num_sprites * 2)) {
        aim(first_spritenum, X_POSITION)
        ubyte index = 0
        repeat num_sprites {
            cx16.VERA_DATA0 = xpositions_ptr[index]
            cx16.VERA_DATA0 = xpositions_ptr[index + 1]
            cx16.VERA_DATA0 = ypositions_ptr[index]
            cx16.VERA_DATA0 = ypositions_ptr[index + 1]
            unroll 4  prog8_vera.skip()
            index += 2
        }
    }

    ; Sets a sprite's x.
    sub setx(ubyte spritenum, word xpos) {
        aim(spritenum, X_POSITION)
        put(xpos)
    }

    ; Sets a sprite's y.
    sub sety(ubyte spritenum, word ypos) {
        aim(spritenum, Y_POSITION)
        put(ypos)
    }

    ; A sprite's x.
    sub getx(ubyte spritenum) -> word {
        aim(spritenum, X_POSITION)
        return take()
    }

    ; A sprite's y.
    sub gety(ubyte spritenum) -> word {
        aim(spritenum, Y_POSITION)
        return take()
    }

    ; A sprite's x and y.
    sub getxy(ubyte spritenum) -> word, word {
        word x = getx(spritenum)
        return x, take()
    }

    ; Moves a sprite by a distance.
    sub move(ubyte spritenum, word dx, word dy) {
        word x, y = getxy(spritenum)
        pos(spritenum, x + dx, y + dy)
    }

    ; Moves a sprite sideways.
    sub movex(ubyte spritenum, word dx) {
        setx(spritenum, getx(spritenum) + dx)
    }

    ; Moves a sprite up or down.
    sub movey(ubyte spritenum, word dy) {
        sety(spritenum, gety(spritenum) + dy)
    }

    ; Hides a sprite (0), or puts it behind both layers (1), between them (2) or in front (3).
    sub zdepth(ubyte spritenum, ubyte depth) {
        change(spritenum, DEPTH_AND_FLIPS, %11110011, (depth & 3) << 2)
    }

    ; Hides a sprite.
    sub hide(ubyte spritenum) {
        zdepth(spritenum, 0)
    }

    ; Shows a sprite in front of both layers.
    sub show(ubyte spritenum) {
        zdepth(spritenum, 3)
    }

    ; Mirrors a sprite from left to right, or not.
    sub flipx(ubyte spritenum, bool flipped) {
        change(spritenum, DEPTH_AND_FLIPS, %11111110, flipped as ubyte)
    }

    ; Turns a sprite upside down, or not.
    sub flipy(ubyte spritenum, bool flipped) {
        change(spritenum, DEPTH_AND_FLIPS, %11111101, (flipped as ubyte) << 1)
    }

    ; Chooses a sprite's group of sixteen colors.
    sub set_palette_offset(ubyte spritenum, ubyte offset) {
        change(spritenum, SIZE_AND_PALETTE, $f0, offset & 15)
    }

    ; Whether the mouse pointer has an image, at which port 0 then points.
    private sub aim_at_pointer() -> bool {
        ubyte bank
        uword address
        bank, address = get_data_ptr(0)
        prog8_vera.aim(bank | prog8_vera.STEP_1, address)
        return bank != 0 or address != 0
    }

    ; Gives the mouse pointer, if it is on, an image of 16 by 16 bytes, packed as raw LZSA2 if `compressed`.
    sub set_mousepointer_image(uword data, bool compressed) {
        if not aim_at_pointer()
            return
        if compressed
            void cx16.memory_decompress(data, &cx16.VERA_DATA0)
        else
            prog8_vera.send(data, 256)
    }

    ; Makes the mouse pointer, if it is on, a pointing hand.
    sub set_mousepointer_hand() {
        const ubyte WHITE = 1
        const ubyte BLACK = 16
        uword[16] shape = [$1800, $3c00, $3c00, $3c00, $3f00, $3fe0, $3ff8, $fffc,
                           $fffc, $fffc, $7ffc, $7ffc, $3ff8, $3ff8, $1ff0, $1ff0]
        uword[16] inside = [$0000, $1800, $1800, $1800, $1800, $1b00, $1b60, $1b68,
                            $5ff8, $7ff8, $3ff8, $3ff8, $1ff0, $1ff0, $0fe0, $0000]
        if not aim_at_pointer()
            return
        for row in 0 to 15 {
            uword shape_bits = shape[row]
            uword inside_bits = inside[row]
            repeat 16 {
                ubyte color = if msb(shape_bits) >= 128 then BLACK else 0
                cx16.VERA_DATA0 = if msb(inside_bits) >= 128 then WHITE else color
                shape_bits <<= 1
                inside_bits <<= 1
            }
        }
    }
}
