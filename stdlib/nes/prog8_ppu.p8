; The NES's picture processor. Its memory can be written only while it draws nothing, so while the display is on,
; writes wait in a queue for the next vertical blank, in which about 75 bytes fit.
%option no_symbol_prefixing, ignore_unused

ppu {
    &ubyte CTRL = $2000
    &ubyte MASK = $2001
    &ubyte STATUS = $2002
    &ubyte OAMADDR = $2003
    &ubyte OAMDATA = $2004
    &ubyte SCROLL = $2005
    &ubyte ADDR = $2006
    &ubyte DATA = $2007
    &ubyte OAMDMA = $4014

    ; Addresses in the PPU's memory.
    const uword BACKGROUND_TILES = $0000
    const uword SPRITE_TILES = $1000
    const uword NAME_TABLE = $2000
    const uword ATTRIBUTES = $23c0
    const uword PALETTES = $3f00

    const ubyte COLUMNS = 32
    const ubyte ROWS = 30

    ; Bits of `control`.
    const ubyte SPRITES_FROM_SECOND_TABLE = $08
    const ubyte BACKGROUND_FROM_SECOND_TABLE = $10
    const ubyte TALL_SPRITES = $20
    const ubyte FRAME_INTERRUPT = $80
    ; Bits of `mask`.
    const ubyte GREY = $01
    const ubyte SHOW_BACKGROUND = $0a
    const ubyte SHOW_SPRITES = $14
    const ubyte SHOW_ALL = $1e

    ; These two are written to CTRL and MASK in each frame.
    ubyte control
    ubyte mask
    ; Whether the display is on. Change it with display_on and display_off.
    bool showing

    private ubyte scroll_x
    private ubyte scroll_y

    ; Each entry is a count, an address with its high byte first, and that many bytes.
    private const ubyte QUEUE_SIZE = 80
    private ubyte[QUEUE_SIZE] queue
    private ubyte queue_length
    private bool queue_locked
    private ubyte last_entry
    private uword next_address      ; a write here extends the last entry

    private ubyte[64] attributes

    ; Turns the display on in the next frame.
    sub display_on() {
        if mask == 0
            mask = SHOW_ALL
        showing = true
    }

    ; Turns the display off once the queue is empty. Writes are then immediate, and of any length.
    sub display_off() {
        if not showing
            return
        flush()
        showing = false
        sys.waitvsync()
        MASK = 0
    }

    ; Waits until the queue has been written.
    sub flush() {
        while queue_length != 0 {
        }
    }

    private sub seek(uword address) {
        ADDR = msb(address)
        ADDR = lsb(address)
    }

    ; Writes a byte of the PPU's memory. If the queue is full, this waits for the next frame.
    sub put(uword address, ubyte value) {
        if not showing {
            seek(address)
            DATA = value
            return
        }
        while queue_length > QUEUE_SIZE - 4 {
        }
        queue_locked = true
        ubyte at = queue_length
        if at == 0 or address != next_address {
            last_entry = at
            queue[at] = 0
            queue[at + 1] = msb(address)
            queue[at + 2] = lsb(address)
            at += 3
        }
        queue[at] = value
        queue[last_entry]++
        queue_length = at + 1
        queue_locked = false
        next_address = address + 1
    }

    ; Copies bytes to the PPU's memory.
    sub write(uword address, pointer source @holds(count), uword count) {
        if showing {
            repeat count {
                put(address, @(source))
                address++
                source++
            }
        } else {
            seek(address)
            repeat count {
                DATA = @(source)
                source++
            }
        }
    }

    ; Fills a part of the PPU's memory.
    sub fill(uword address, ubyte value, uword count) {
        if showing {
            repeat count {
                put(address, value)
                address++
            }
        } else {
            seek(address)
            repeat count
                DATA = value
        }
    }

    ; Loads tiles of 16 bytes, as `%tiles` makes them. Numbers 0 to 255 are the background's, and 256 to 511 the sprites'.
    sub load_tiles(uword first, pointer tiles @holds(count * 16), uword count) {
        write(first << 4, tiles, count << 4)
    }

    ; The address of a cell. Columns 32 to 63 and rows 30 to 59 are in the name tables to the right and below.
    sub cell_address(ubyte column, ubyte row) -> uword {
        ubyte table = msb(NAME_TABLE)
        if column >= COLUMNS
            table |= $04
        if row >= ROWS {
            table |= $08
            row -= ROWS
        }
        return mkword(table | row >> 3, row << 5 | column & 31)
    }

    ; Shows a tile in a cell.
    sub set_tile(ubyte column, ubyte row, ubyte tile) {
        put(cell_address(column, row), tile)
    }

    ; Fills the first name table with a tile, in palette 0. The display is off for a moment.
    sub clear(ubyte tile) {
        bool was_showing = showing
        display_off()
        fill(NAME_TABLE, tile, 960)
        fill(ATTRIBUTES, 0, 64)
        sys.memset(&attributes, 64, 0)
        showing = was_showing
    }

    ; Chooses palette 0 to 3 for the square of two by two cells that holds a cell of the first name table.
    sub set_cell_palette(ubyte column, ubyte row, ubyte palette) {
        ubyte index = (row & $1c) << 1 | (column & 31) >> 2
        ubyte shift = (row & 2) << 1 | column & 2
        attributes[index] = attributes[index] & ~(3 << shift) | (palette & 3) << shift
        put(ATTRIBUTES + index, attributes[index])
    }

    ; Sets one of the 32 entries of the palettes to one of the console's 64 colors. Entry 0 is the backdrop.
    sub set_color(ubyte index, ubyte color) {
        put(PALETTES + index, color)
    }

    ; Sets the colors 1 to 3 of a palette: 0 to 3 are the background's, and 4 to 7 the sprites'.
    sub set_palette(ubyte palette, ubyte first, ubyte second, ubyte third) {
        ubyte index = palette << 2
        set_color(index + 1, first)
        set_color(index + 2, second)
        set_color(index + 3, third)
    }

    ; From the next frame on, the top left pixel is this one of the 512 by 480 that the name tables cover.
    sub scroll(uword x, uword y) {
        ubyte table = msb(x) & 1
        if y >= 240 {
            y -= 240
            table |= 2
        }
        queue_locked = true
        scroll_x = lsb(x)
        scroll_y = lsb(y)
        control = control & $fc | table
        queue_locked = false
    }

    ; The work of a vertical blank. Writing to ADDR disturbs the scroll position, so while the queue is locked both
    ; are left as they are.
    private asmsub update() clobbers(A,X,Y) {
        %asm {{
            lda  ppu.showing
            beq  _done
            ldx  #0
            stx  ppu.OAMADDR
            lda  #2
            sta  ppu.OAMDMA
            lda  ppu.queue_locked
            bne  _done
            bit  ppu.STATUS
_entry      cpx  ppu.queue_length
            bcs  _scroll
            ldy  ppu.queue,x
            lda  ppu.queue+1,x
            sta  ppu.ADDR
            lda  ppu.queue+2,x
            sta  ppu.ADDR
-           lda  ppu.queue+3,x
            sta  ppu.DATA
            inx
            dey
            bne  -
            inx
            inx
            inx
            bne  _entry
_scroll     lda  #0
            sta  ppu.queue_length
            lda  ppu.scroll_x
            sta  ppu.SCROLL
            lda  ppu.scroll_y
            sta  ppu.SCROLL
            lda  ppu.control
            ora  #$80
            sta  ppu.CTRL
            lda  ppu.mask
            sta  ppu.MASK
_done       rts
        }}
    }
}
