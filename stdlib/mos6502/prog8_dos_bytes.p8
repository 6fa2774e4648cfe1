; Reading and writing open files a byte at a time.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos

diskio {
    %option merge

    ; Reads from the open file and gives the number of bytes, which is less than asked for only at the end.
    sub f_read(uword bufferpointer @holds(num_bytes), uword num_bytes) -> uword {
        if not begin_reading()
            return 0
        uword count = read_bytes(bufferpointer, num_bytes)
        cbm.CLRCHN()
        return count
    }

    ; Writes to the open file; false if that fails.
    sub f_write(uword bufferpointer @holds(num_bytes), uword num_bytes) -> bool {
        if not begin_writing()
            return false
        write_bytes(bufferpointer, num_bytes)
        return end_writing()
    }
}
