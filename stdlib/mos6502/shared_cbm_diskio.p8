; Files on a Commodore drive. The diskio of a custom machine imports it by this name.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos_bytes
%import prog8_dos_programs

diskio {
    %option merge

    ; Loads a whole file, its first two bytes included. Gives the address after the last byte, or 0 if it fails.
    sub load_raw(str filenameptr, uword start_address) -> uword {
        if not open_probe(filenameptr)
            return 0
        uword size = read_bytes(start_address, 2)
        bool has_more = cbm.READST() == 0
        close(PROBE_CHANNEL)
        if size == 0
            return 0
        if not has_more
            return start_address + size
        return load(filenameptr, start_address + 2)
    }

    ; Loads a file built with `%output library`. Gives the address after it, or 0 if it fails.
    sub loadlib(str libnameptr, uword libaddress) -> uword {
        return load(libnameptr, libaddress)
    }
}
