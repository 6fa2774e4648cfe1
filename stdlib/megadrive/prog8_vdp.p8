; The Mega Drive's video processor, showing 320 by 224 pixels from two planes of 64 by 32 cells. Its memory can be
; written at any time; just after sys.waitvsync the writes are quickest, and do not tear the picture.
%option no_symbol_prefixing, ignore_unused

vdp {
    &uword DATA = $c00000
    &long DATA_LONG = $c00000
    &uword CONTROL = $c00004
    &long CONTROL_LONG = $c00004
    &uword HV_COUNTER = $c00008

    ; Addresses in video memory. Tiles take 32 bytes each, from 0 up to the first plane.
    const uword PLANE_A = $c000
    const uword PLANE_B = $e000
    const uword SPRITE_TABLE = $f000
    const uword SCROLL_TABLE = $fc00
    const uword TILE_COUNT = 1536

    ; The cells that the screen shows, and those of a plane.
    const ubyte COLUMNS = 40
    const ubyte ROWS = 28
    const ubyte PLANE_COLUMNS = 64
    const ubyte PLANE_ROWS = 32

    ; Added to a tile's number, these make the word of a cell or a sprite.
    const uword FLIP_X = $0800
    const uword FLIP_Y = $1000
    const uword PALETTE_0 = $0000
    const uword PALETTE_1 = $2000
    const uword PALETTE_2 = $4000
    const uword PALETTE_3 = $6000
    const uword IN_FRONT = $8000

    private const ubyte MODE = $24          ; register 1: Mega Drive mode, with the frame interrupt
    private const ubyte SHOWING = $40
    private const long WRITE_COLORS = $c0000000
    private const long WRITE_SCROLL = $40000010
    private bool @contended shared

    ; Sets one of the 24 registers.
    sub set_register(ubyte number, ubyte value) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        CONTROL = mkword($80 | number, value)
    }

    ; Turns the display on.
    sub display_on() {
        set_register(1, MODE | SHOWING)
    }

    ; Turns the display off, which makes long writes quicker.
    sub display_off() {
        set_register(1, MODE)
    }

    ; Makes the next words that are written to DATA go to video memory, from an even address on.
    sub seek(uword address) {
        CONTROL_LONG = mklong2($4000 | address & $3fff, address >> 14)
    }

    ; Reads a word of video memory.
    sub read(uword address) -> uword {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        CONTROL_LONG = mklong2(address & $3fff, address >> 14)
        return DATA
    }

    ; Copies words to video memory, from any address.
    sub write(uword address, pointer source @holds(words * 2), uword words) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        seek(address)
        if lsb(source as long) & 1 == 0 {
            send(source, words)
            return
        }
        repeat words {
            DATA = peekw(source)
            source += 2
        }
    }

    private asmsub send(pointer source @A0, uword words @D0) clobbers(D0,A0,A1) {
        %asm {{
            lea     $c00000,a1
            bra     .test
.word:      move.w  (a0)+,(a1)
.test:      dbra    d0,.word
            rts
        }}
    }

    ; Fills words of video memory.
    sub fill(uword address, uword value, uword words) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        seek(address)
        repeat words
            DATA = value
    }

    ; Loads tiles of 32 bytes, as `%tiles` makes them. Planes and sprites share the numbers 0 to 1535.
    sub load_tiles(uword first, pointer tiles @holds(count * 32), uword count) {
        write(first << 5, tiles, count << 4)
    }

    ; The address of a cell of PLANE_A or PLANE_B.
    sub cell_address(uword plane, ubyte column, ubyte row) -> uword {
        return plane + ((row & (PLANE_ROWS - 1)) as uword << 7) + ((column & (PLANE_COLUMNS - 1)) << 1)
    }

    ; Shows a tile in a cell of PLANE_A or PLANE_B. Plane A is in front, and color 0 is transparent.
    sub set_cell(uword plane, ubyte column, ubyte row, uword tile) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        seek(cell_address(plane, column, row))
        DATA = tile
    }

    ; Shows a tile in a cell of plane A.
    sub set_tile(ubyte column, ubyte row, uword tile) {
        set_cell(PLANE_A, column, row, tile)
    }

    ; Fills PLANE_A or PLANE_B with a tile.
    sub clear(uword plane, uword tile) {
        fill(plane, tile, PLANE_COLUMNS * (PLANE_ROWS as uword))
    }

    ; The color with these amounts, 0 to 7, of red, green and blue: $0BGR, with even digits.
    sub rgb(ubyte red, ubyte green, ubyte blue) -> uword {
        return mkword((blue & 7) << 1, (green & 7) << 5 | (red & 7) << 1)
    }

    private sub seek_color(ubyte index) {
        CONTROL_LONG = WRITE_COLORS | mklong2((index & 63) << 1, 0)
    }

    ; Sets one of the 64 colors: there are four palettes of 16. Color 0 is the backdrop.
    sub set_color(ubyte index, uword color) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        seek_color(index)
        DATA = color
    }

    ; Sets the first `count` colors of palette 0 to 3 from an array of words.
    sub set_palette(ubyte palette, pointer colors @holds(count * 2), ubyte count) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        seek_color(palette << 4)
        repeat count {
            DATA = peekw(colors)
            colors += 2
        }
    }

    ; Makes this pixel of PLANE_A or PLANE_B, which wraps around at 512 by 256, the top left one.
    sub scroll(uword plane, uword x, uword y) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        ubyte offset = if plane == PLANE_A then 0 else 2
        seek(SCROLL_TABLE + offset)
        DATA = ~x + 1
        CONTROL_LONG = WRITE_SCROLL | mklong2(offset, 0)
        DATA = y
    }

    private ubyte[19] first_settings = [
        $04, MODE, msb(PLANE_A) >> 2, $34, msb(PLANE_B) >> 5, msb(SPRITE_TABLE) >> 1, 0, 0, 0, 0,
        $ff, 0, $81, msb(SCROLL_TABLE) >> 2, 0, 2, $01, 0, 0]

    ; Sets the registers as this module expects them, with the display off.
    sub reset() {
        ubyte number
        for number in 0 to len(first_settings) - 1
            set_register(number, first_settings[number])
    }
}
