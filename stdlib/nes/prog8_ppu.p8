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

    ; Each entry is a count, an address with its high byte first, and that many bytes. A count of 0 changes a part of
    ; one byte: it has the bits to keep, and the bits to set.
    private const ubyte QUEUE_SIZE = 80
    private ubyte[QUEUE_SIZE] queue
    private ubyte queue_length
    private bool queue_locked
    private ubyte last_entry
    private uword next_address      ; a write here extends the last entry
    private const uword NO_ADDRESS = $ffff
    private bool @contended shared

    ; Turns the display on in the next frame.
    sub display_on() {
        if mask == 0
            mask = SHOW_ALL
        showing = true
    }

    ; Turns the display off once the queue is empty. Writes are then immediate, and of any length.
    sub display_off() {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        if not showing
            return
        flush()

        ; Only the frame interrupt is sure to write MASK within the vertical blank.
        ubyte shown = mask
        mask = 0
        sys.waitvsync()
        showing = false
        mask = shown
    }

    ; Waits until the queue has been written.
    sub flush() {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        while queue_length != 0 {
        }
    }

    private sub seek(uword address) {
        ADDR = msb(address)
        ADDR = lsb(address)
    }

    ; With the display off, the screen has the color that the PPU's address points at. And some consoles corrupt the
    ; palettes if the address leaves them from any entry but the first.
    private sub leave_palettes() {
        seek(PALETTES)
        seek(0)
    }

    ; Writes a byte of the PPU's memory. If the queue is full, this waits for the next frame.
    sub put(uword address, ubyte value) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        if not showing {
            seek(address)
            DATA = value
            if address >= PALETTES - 1
                leave_palettes()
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
            if shared {
                prog8_handler.hold()
                defer prog8_handler.release()
            }
            seek(address)
            repeat count {
                DATA = @(source)
                source++
            }
            if address + count >= PALETTES
                leave_palettes()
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
            if shared {
                prog8_handler.hold()
                defer prog8_handler.release()
            }
            seek(address)
            repeat count
                DATA = value
            if address + count >= PALETTES
                leave_palettes()
        }
    }

    ; Loads tiles of 16 bytes, as `%tiles` makes them. Numbers 0 to 255 are the background's, and 256 to 511 the sprites'.
    sub load_tiles(uword first, pointer tiles @holds(count * 16), uword count) {
        write(first << 4, tiles, count << 4)
    }

    ; The address of a cell. Columns 32 to 63 and rows 30 to 59 are in the name tables to the right and below; those
    ; beyond wrap around.
    sub cell_address(ubyte column, ubyte row) -> uword {
        ubyte table = msb(NAME_TABLE)
        if column & COLUMNS != 0
            table |= $04
        while row >= ROWS {
            table ^= $08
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
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        bool was_showing = showing
        display_off()
        fill(NAME_TABLE, tile, 960)
        fill(ATTRIBUTES, 0, 64)
        showing = was_showing
    }

    ; Chooses palette 0 to 3 for the square of two by two cells that holds a cell, with set_tile's columns and rows.
    sub set_cell_palette(ubyte column, ubyte row, ubyte palette) {
        ; A byte at the end of the cell's name table covers four by four cells, with two bits for each square.
        uword cell = cell_address(column, row)
        ubyte twice_row = lsb(cell >> 4)
        ubyte index = twice_row & $38 | (column & 31) >> 2
        ubyte shift = twice_row & 4 | column & 2
        change_bits(cell & $0c00 | ATTRIBUTES | index, ~(3 << shift), (palette & 3) << shift)
    }

    ; The other bits are read from the PPU, so they are right whatever wrote them, through whichever mirror.
    private sub change_bits(uword address, ubyte kept, ubyte bits) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        if not showing {
            seek(address)
            ubyte value = DATA          ; the PPU answers one read late
            value = DATA
            put(address, value & kept | bits)
            return
        }

        while queue_length > QUEUE_SIZE - 5 {
        }
        queue_locked = true
        ubyte at = queue_length
        queue[at] = 0
        queue[at + 1] = msb(address)
        queue[at + 2] = lsb(address)
        queue[at + 3] = kept
        queue[at + 4] = bits
        queue_length = at + 5
        queue_locked = false
        next_address = NO_ADDRESS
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

    ; From the next frame on, the top left pixel is this one of the name tables, which wrap around at 512 by 480.
    sub scroll(uword x, uword y) {
        if shared {
            prog8_handler.hold()
            defer prog8_handler.release()
        }
        const uword TABLE_HEIGHT = 240
        ubyte table = msb(x) & 1
        while y >= 16 * TABLE_HEIGHT        ; keeps the next loop short
            y -= 16 * TABLE_HEIGHT
        while y >= TABLE_HEIGHT {
            y -= TABLE_HEIGHT
            table ^= 2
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
            lda  ppu.queue+1,x
            sta  ppu.ADDR
            cmp  #>ppu.PALETTES     ; the carry lasts through the bytes
            lda  ppu.queue+2,x
            sta  ppu.ADDR
            ldy  ppu.queue,x
            beq  _change
-           lda  ppu.queue+3,x
            sta  ppu.DATA
            inx
            dey
            bne  -
            bcc  _next
            lda  #>ppu.PALETTES     ; as leave_palettes
            sta  ppu.ADDR
            sty  ppu.ADDR
            sty  ppu.ADDR
            sty  ppu.ADDR
_next       inx
            inx
            inx
            bne  _entry
_change     lda  ppu.DATA
            lda  ppu.DATA
            and  ppu.queue+3,x
            ora  ppu.queue+4,x
            ldy  ppu.queue+1,x
            sty  ppu.ADDR
            ldy  ppu.queue+2,x
            sty  ppu.ADDR
            sta  ppu.DATA
            inx
            inx
            bne  _next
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
            bne  _done
            sta  ppu.ADDR           ; drawing may have left the address among the palettes
            sta  ppu.ADDR
_done       rts
        }}
    }
}
