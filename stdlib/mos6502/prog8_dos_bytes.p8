; Open files on a Commodore drive, which are read and written a byte at a time.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos_listing

diskio {
    %option merge

    ; Whether a file can be read.
    sub exists(str filename) -> bool {
        if not open_probe(filename)
            return false
        void cbm.CHRIN()
        bool found = cbm.READST() & ~STATUS_EOF == 0
        close(PROBE_CHANNEL)
        return found
    }

    ; Opens a file for reading, in place of the one that was open; false if that fails.
    sub f_open(str filenameptr) -> bool {
        f_close()
        iteration_in_progress = exists(filenameptr) and open(READ_IO_CHANNEL, READ_IO_CHANNEL)      ; by the same name
        return iteration_in_progress
    }

    ; Reads from the input until the I/O status is not 0.
    private sub read_bytes(uword buffer, uword count) -> uword {
        uword first = buffer
        uword end = buffer + count
        while buffer != end {
            ubyte value = cbm.CHRIN()
            ubyte state = cbm.READST()
            if state & ~STATUS_EOF != 0
                break
            @(buffer) = value
            buffer++
            if state != 0
                break
        }
        return buffer - first
    }

    ; Reads from the open file and gives the number of bytes, which is less than asked for only at the end. Reading the
    ; last byte closes the file.
    sub f_read(uword bufferpointer @holds(num_bytes), uword num_bytes) -> uword {
        if not iteration_in_progress
            return 0
        reset_read_channel()
        uword count = read_bytes(bufferpointer, num_bytes)
        if cbm.READST() != 0
            f_close()
        cbm.CLRCHN()
        return count
    }

    ; Reads the rest of the file and gives its size.
    sub f_read_all(uword bufferpointer) -> uword {
        return f_read(bufferpointer, $ffff)
    }

    ; Opens a new file for writing; a name that begins with `@:` replaces an old one. `status` tells of most faults.
    sub f_open_w(str filenameptr) -> bool {
        const ubyte NEW_FILE = 1            ; the drive's channel for a name that gives no mode, which saving takes too
        f_close_w()
        set_name(filenameptr)
        write_iteration_in_progress = open(WRITE_IO_CHANNEL, NEW_FILE)
        if cbm.READST() != 0
            f_close_w()
        return write_iteration_in_progress
    }

    ; Writes to the open file; false if that fails.
    sub f_write(uword bufferpointer @holds(num_bytes), uword num_bytes) -> bool {
        if not write_iteration_in_progress
            return num_bytes == 0
        reset_write_channel()
        repeat num_bytes {
            cbm.CHROUT(@(bufferpointer))
            bufferpointer++
        }
        bool written = cbm.READST() == 0
        cbm.CLRCHN()
        return written
    }
}
