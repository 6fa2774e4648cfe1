; Loading and saving whole files with the KERNAL's LOAD and SAVE.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos

diskio {
    %option merge

    ; Loads a file to the address in its first two bytes, or to another if that is not 0. Gives the address after the
    ; last byte, or 0 if it fails.
    sub load(str filenameptr, uword address_override) -> uword {
        return kernal_load(filenameptr, address_override == 0 as ubyte, 0, address_override)
    }

    ; Saves memory as a file that begins with the address; false if that fails. It closes the file of f_open_w.
    sub save(str filenameptr, uword startaddress @holds(savesize), uword savesize) -> bool {
        free_save_channel()
        name_file(filenameptr, 0)
        return not kernal_save(startaddress, startaddress + savesize) and cbm.READST() == 0
    }

    private sub name_file(str name, ubyte secondary) {
        cbm.SETNAM(strings.length(name), name)
        cbm.SETLFS(1, drivenumber, secondary)
    }

    private sub kernal_load(str name, ubyte secondary, ubyte destination, uword address) -> uword {
        name_file(name, secondary)
        bool failed
        failed, void, address = cbm.LOAD(destination, address)
        return if failed then 0 else address
    }

    private asmsub kernal_save(uword first @R0, uword end @XY) clobbers(A,X,Y) -> bool @Pc {
        %asm {{
            lda  cx16.r0L
            sta  P8ZP_SCRATCH_W1
            lda  cx16.r0H
            sta  P8ZP_SCRATCH_W1+1
            lda  #P8ZP_SCRATCH_W1
            jmp  cbm.SAVE
        }}
    }
}
