; Loading and saving uncompressed BMX pictures, straight to and from video memory.
; A routine that returns false leaves the reason in error_message. All of them change diskio.drivenumber back.
%option ignore_unused
%import diskio

bmx {
    ubyte bitsperpixel
    ubyte vera_colordepth
    uword width
    uword height
    ubyte border
    uword palette_entries
    ubyte palette_start
    ubyte compression
    ^^ubyte @shared palette_buffer_ptr      ; where the colors are kept; 0 stands for VERA's palette
    ^^ubyte error_message

    private struct Header {
        ubyte[3] signature
        ubyte version
        ubyte bits_per_pixel
        ubyte color_depth
        uword width
        uword height
        ubyte colors                        ; 0 for 256
        ubyte first_color
        uword pixels_offset
        ubyte compression
        ubyte border
        ubyte[16] reserved
    }

    private ^^Header header = []
    private ubyte usual_drive
    private ubyte[4] signature = [iso:'B', iso:'M', iso:'X', 1]     ; and the version

    ; Prog8's messages, which programs may compare
    private str cannot_open = "can't open file"
    private str too_large = "image too large"
    private str bad_width = "width not 320 or 640"
    private str compressed = "compression not supported"
    private str bad_palette = "palette error"
    private str bad_bitmap = "bitmap error"

    ; Opens a picture, at most 640 wide, and reads its size and other properties into this module's variables.
    sub open(ubyte drivenumber, str filename) -> bool {
        select(drivenumber)
        if not diskio.f_open(filename)
            return fail(cannot_open)
        diskio.reset_read_channel()
        if not read(header, sizeof(Header)) or sys.memcmp(header, signature, 3) != 0
            return fail("invalid bmx file")
        if header.version != 1
            return fail("unsupported bmx file version")
        cbm.CLRCHN()
        bitsperpixel = header.bits_per_pixel
        vera_colordepth = header.color_depth
        width = header.width
        height = header.height
        palette_entries = (header.colors - 1 as uword) + 1
        palette_start = header.first_color
        compression = header.compression
        border = header.border
        return width <= 640 or fail(too_large)
    }

    ; Closes the picture without loading it.
    sub close() {
        diskio.f_close()
        diskio.drivenumber = usual_drive
    }

    ; Loads the colors and the pixels of a picture that is as wide as the screen, 320 or 640, and closes it.
    sub continue_load(ubyte vbank, uword vaddr) -> bool {
        if not fills_screen()
            return fail(bad_width)
        return continue_load_stamp(vbank, vaddr, width)
    }

    ; Like continue_load, for a picture that is narrower than the screen.
    sub continue_load_stamp(ubyte vbank, uword vaddr, uword screenwidth) -> bool {
        if compression != 0
            return fail(compressed)
        if not read_palette()
            return fail(bad_palette)
        uword position = palette_end()
        while position < header.pixels_offset {
            void read(&header.reserved, 1)
            position++
        }
        plan_rows(vbank, vaddr, screenwidth)
        repeat rows {
            aim_at_next_row()
            if not read(&cx16.VERA_DATA0, row_size)
                return fail(bad_bitmap)
        }
        return finish(0)
    }

    ; Loads only the colors, and closes the picture.
    sub continue_load_only_palette() -> bool {
        return finish(if read_palette() then 0 else bad_palette)
    }

    ; Saves a picture that this module's variables describe, from a screen of the given width. 0 stands for the
    ; picture's own, which must then be 320 or 640.
    sub save(ubyte drivenumber, str filename, ubyte vbank, uword vaddr, uword screenwidth) -> bool {
        select(drivenumber)
        error_message = write()
        diskio.drivenumber = usual_drive
        return error_message == 0

        sub write() -> uword {
            if compression != 0
                return compressed
            if screenwidth == 0 {
                if not fills_screen()
                    return bad_width
                screenwidth = width
            }
            if width > screenwidth
                return too_large
            if not diskio.f_open_w(filename)
                return cannot_open
            defer diskio.f_close_w()

            describe()
            if not diskio.f_write(header, sizeof(Header))
                return "header error"
            if not diskio.f_write(colors(), palette_entries * 2)
                return bad_palette
            plan_rows(vbank, vaddr, screenwidth)
            diskio.reset_write_channel()
            repeat rows {
                aim_at_next_row()
                write_row()
            }
            ubyte status = cbm.READST()
            cbm.CLRCHN()
            return if status == 0 then 0 else bad_bitmap
        }
    }

    private sub describe() {
        sys.memset(header, sizeof(Header), 0)
        sys.memcopy(signature, header, len(signature))
        header.bits_per_pixel = bitsperpixel
        header.color_depth = vera_colordepth
        header.width = width
        header.height = height
        header.colors = lsb(palette_entries)
        header.first_color = palette_start
        header.pixels_offset = palette_end()
        header.border = border
    }

    ; Sets bitsperpixel (1, 2, 4 or 8) and the vera_colordepth that goes with it.
    sub set_bpp(ubyte bpp) {
        bitsperpixel = bpp
        vera_colordepth = if bpp == 8 then 3 else bpp >> 1
    }

    ; Sets vera_colordepth (0 to 3) and the bitsperpixel that goes with it.
    sub set_vera_colordepth(ubyte depth) {
        vera_colordepth = depth
        bitsperpixel = 1 << depth
    }

    private sub select(ubyte drive) {
        usual_drive = diskio.drivenumber
        diskio.drivenumber = drive
        error_message = 0
    }

    ; Closes the picture, with a message or with 0.
    private sub finish(uword message) -> bool {
        error_message = message
        close()
        return message == 0
    }

    private alias fail = finish

    ; Reads to memory or to VERA's port: in blocks, or else in bytes. It keeps the channel that the caller selected,
    ; since selecting it for each row, as diskio.f_read would, takes longer than reading a short one.
    private sub read(uword target, uword size) -> bool {
        bool is_port = msb(target) == msb(&cx16.VERA_DATA0)
        while size != 0 {
            bool has_no_blocks
            uword count
            has_no_blocks, count = cx16.MACPTR(if msb(size) == 0 then lsb(size) else 255, target, is_port)
            if has_no_blocks {
                if cbm.READST() != 0
                    return false
                @(target) = cbm.CHRIN()
                count = 1
            } else if count == 0 {
                return false
            }
            size -= count
            if not is_port
                target += count
        }
        return true
    }

    private sub write_row() {
        uword size = row_size
        while size != 0 {
            bool has_no_blocks
            uword count
            has_no_blocks, count = cx16.MCIOUT(if msb(size) == 0 then lsb(size) else 255, &cx16.VERA_DATA0, true)
            if has_no_blocks or count == 0 {
                cbm.CHROUT(cx16.VERA_DATA0)
                count = 1
            }
            size -= count
        }
    }

    private sub fills_screen() -> bool {
        return width == 320 or width == 640
    }

    private sub palette_end() -> uword {
        return sizeof(Header) + palette_entries * 2
    }

    private uword rows, row_size, screen_row_size, row_address
    private ubyte row_bank

    private sub plan_rows(ubyte bank, uword address, uword screenwidth) {
        row_bank = bank
        row_address = address
        row_size = bytes_for(width)
        screen_row_size = bytes_for(screenwidth)

        ; Rows with no gap between them are quicker as fewer, longer ones.
        rows = height
        while row_size == screen_row_size and lsb(rows) & 1 == 0 and rows != 0 and row_size < $8000 {
            rows >>= 1
            row_size <<= 1
            screen_row_size = row_size
        }
    }

    private sub bytes_for(uword pixels) -> uword {
        repeat 3 - vera_colordepth
            pixels = (pixels + 1) >> 1
        return pixels
    }

    private sub aim_at_next_row() {
        prog8_vera.aim(row_bank | prog8_vera.STEP_1, row_address)
        row_address += screen_row_size
        if_cs  row_bank ^= 1
    }

    ; The address to read the colors from, or to write them to.
    private sub colors() -> uword {
        if palette_buffer_ptr != 0
            return palette_buffer_ptr as uword
        prog8_vera.aim(prog8_vera.STEP_1 | 1, lsw(cx16.VERA_PALETTE_BASE) + (palette_start as uword) * 2)
        return &cx16.VERA_DATA0
    }

    private sub read_palette() -> bool {
        diskio.reset_read_channel()
        return read(colors(), palette_entries * 2)
    }
}
