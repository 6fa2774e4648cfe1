; Files and directories on a disk drive, with one file open for reading and one for writing.
; The PET's own LOAD and SAVE belong to BASIC, so whole files go through the open ones, and close those.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos_bytes

diskio {
    ; Loads a file to the address in its first two bytes, or to another if that is not 0. Gives the address after the
    ; last byte, or 0 if it fails.
    sub load(str filenameptr, uword address_override) -> uword {
        uword address
        if not f_open(filenameptr)
            return 0
        void f_read(&address, 2)
        return load_rest(if address_override == 0 then address else address_override)
    }

    ; Loads a whole file, its first two bytes included. Gives the address after the last byte, or 0 if it fails.
    sub load_raw(str filenameptr, uword start_address) -> uword {
        return if f_open(filenameptr) then load_rest(start_address) else 0
    }

    private sub load_rest(uword address) -> uword {
        address += f_read_all(address)
        f_close()
        return address
    }

    ; Saves memory as a file that begins with the address; false if that fails.
    sub save(str filenameptr, uword startaddress @holds(savesize), uword savesize) -> bool {
        bool saved = f_open_w(filenameptr) and f_write(&startaddress, 2) and f_write(startaddress, savesize)
        f_close_w()
        return saved
    }

    ; Saves memory as it is; false if that fails.
    sub save_raw(str filenameptr, uword startaddress @holds(savesize), uword savesize) -> bool {
        bool saved = f_open_w(filenameptr) and f_write(startaddress, savesize)
        f_close_w()
        return saved
    }
}
