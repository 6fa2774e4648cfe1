; Files and directories on a disk drive, with one file open for reading and one for writing.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos_bytes

diskio {
    ; The ROM's own LOAD and SAVE belong to BASIC, so whole files go through channels too.

    ; Loads a file to the address in its first two bytes, or to another if that is not 0. Gives the address after the
    ; last byte, or 0 if it fails.
    sub load(str filenameptr, uword address_override) -> uword {
        uword address
        if not open_probe(filenameptr)
            return 0
        if read_bytes(&address, 2) != 2 {
            close(PROBE_CHANNEL)
            return 0
        }
        return load_rest(if address_override == 0 then address else address_override)
    }

    ; Loads a whole file, its first two bytes included. Gives the address after the last byte, or 0 if it fails.
    sub load_raw(str filenameptr, uword start_address) -> uword {
        return if open_probe(filenameptr) then load_rest(start_address) else 0
    }

    private sub load_rest(uword address) -> uword {
        if cbm.READST() == 0
            address += read_bytes(address, $ffff)
        bool is_whole = cbm.READST() == STATUS_EOF
        close(PROBE_CHANNEL)
        return if is_whole then address else 0
    }

    ; Saves memory as a file that begins with the address; false if that fails. It closes the file of f_open_w.
    sub save(str filenameptr, uword startaddress @holds(savesize), uword savesize) -> bool {
        bool saved = f_open_w(filenameptr) and f_write(&startaddress, 2) and f_write(startaddress, savesize)
        f_close_w()
        return saved
    }

    ; Saves memory as it is; false if that fails. It closes the file of f_open_w.
    sub save_raw(str filenameptr, uword startaddress @holds(savesize), uword savesize) -> bool {
        bool saved = f_open_w(filenameptr) and f_write(startaddress, savesize)
        f_close_w()
        return saved
    }
}
