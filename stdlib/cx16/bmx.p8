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

    ; Opens a picture and reads its size and its other properties into this module's variables.
    sub open(ubyte drivenumber, str filename) -> bool {
        select(drivenumber)
        if not diskio.f_open(filename)
            return fail(diskio.status())
        if diskio.f_read(header, sizeof(Header)) != sizeof(Header) or sys.memcmp(header, iso:"BMX\x01", 4) != 0
            return fail("not a bmx file")
        bitsperpixel = header.bits_per_pixel
        vera_colordepth = header.color_depth
        width = header.width
        height = header.height
        palette_entries = (header.colors - 1 as uword) + 1
        palette_start = header.first_color
        compression = header.compression
        border = header.border
        return true
    }

    ; Closes the picture without loading it.
    sub close() {
        diskio.f_close()
        diskio.f_close_w()
        diskio.drivenumber = usual_drive
    }

    ; Loads the colors and the pixels of a picture that is as wide as the screen, and closes it.
    sub continue_load(ubyte vbank, uword vaddr) -> bool {
        return continue_load_stamp(vbank, vaddr, width)
    }

    ; Like continue_load, for a picture that is narrower than the screen.
    sub continue_load_stamp(ubyte vbank, uword vaddr, uword screenwidth) -> bool {
        if compression != 0
            return fail("compression is not supported")
        if width > screenwidth
            return fail("the picture is too wide")
        if not read_palette()
            return false
        uword position = sizeof(Header) + palette_entries * 2
        while position < header.pixels_offset {
            void diskio.f_read(&header.reserved, 1)
            position++
        }
        prog8_vera.aim(vbank | prog8_vera.STEP_1, vaddr)
        repeat height {
            if diskio.f_read(&cx16.VERA_DATA0, row_size(width)) != row_size(width)
                return fail("the file is cut short")
            prog8_vera.forward(row_size(screenwidth) - row_size(width))
        }
        close()
        return true
    }

    ; Loads only the colors, and closes the picture.
    sub continue_load_only_palette() -> bool {
        if not read_palette()
            return false
        close()
        return true
    }

    ; Saves a picture that this module's variables describe, from a screen of the given width.
    sub save(ubyte drivenumber, str filename, ubyte vbank, uword vaddr, uword screenwidth) -> bool {
        select(drivenumber)
        if compression != 0
            return fail("compression is not supported")
        sys.memset(header, sizeof(Header), 0)
        sys.memcopy(iso:"BMX\x01", header, 4)
        header.bits_per_pixel = bitsperpixel
        header.color_depth = vera_colordepth
        header.width = width
        header.height = height
        header.colors = lsb(palette_entries)
        header.first_color = palette_start
        header.pixels_offset = sizeof(Header) + palette_entries * 2
        header.border = border
        bool saved = diskio.f_open_w(filename) and diskio.f_write(header, sizeof(Header))
                and diskio.f_write(colors(), palette_entries * 2)
        prog8_vera.aim(vbank | prog8_vera.STEP_1, vaddr)
        repeat height {
            saved = saved and diskio.f_write(&cx16.VERA_DATA0, row_size(width))
            prog8_vera.forward(row_size(screenwidth) - row_size(width))
        }
        if not saved
            return fail(diskio.status())
        close()
        return true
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

    private sub fail(str reason) -> bool {
        error_message = reason
        close()
        return false
    }

    private sub row_size(uword pixels) -> uword {
        return (pixels * bitsperpixel + 7) >> 3
    }

    ; The address to read the colors from, or to write them to.
    private sub colors() -> uword {
        if palette_buffer_ptr != 0
            return palette_buffer_ptr as uword
        prog8_vera.aim(prog8_vera.STEP_1 | 1, lsw(cx16.VERA_PALETTE_BASE) + (palette_start as uword) * 2)
        return &cx16.VERA_DATA0
    }

    private sub read_palette() -> bool {
        return diskio.f_read(colors(), palette_entries * 2) == palette_entries * 2 or fail("the file is cut short")
    }
}
