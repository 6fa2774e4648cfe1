; Loading and saving whole files with the KERNAL's LOAD and SAVE.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos

diskio {
    %option merge

    ; Loads a file to the address in its first two bytes, or to another if that is not 0. Gives the address after the
    ; last byte, or 0 if it fails.
    sub load(str filenameptr, uword address_override) -> uword {
        return kernal_load(filenameptr, address_override == 0 as ubyte, address_override)
    }

    ; Saves memory as a file that begins with the address; false if that fails. Except on the X16 it closes the file
    ; of f_open_w, which has the same channel of the drive.
    sub save(str filenameptr, uword startaddress @holds(savesize), uword savesize) -> bool {
        if not ON_X16
            f_close_w()
        name_file(filenameptr, 0)
        save_from = startaddress
        return not kernal_save(startaddress + savesize) and cbm.READST() == 0
    }

    private sub name_file(str name, ubyte secondary) {
        set_name(name)
        cbm.SETLFS(1, drivenumber, secondary)
    }

    private sub kernal_load(str name, ubyte secondary, uword address) -> uword {
        name_file(name, secondary)
        bool failed
        failed, void, address = cbm.LOAD(0, address)
        return if failed then 0 else address
    }

    private uword @scratch save_from

    private asmsub kernal_save(uword end @XY) clobbers(A,X,Y) -> bool @Pc {
        %asm {{
            jsr  diskio.point_at_first
            jmp  cbm.SAVE
        }}
    }

    ; The KERNAL takes the first address from zero page, at the place in A.
    private asmsub point_at_first() -> ubyte @A {
        %asm {{
            lda  diskio.save_from
            sta  P8ZP_SCRATCH_W1
            lda  diskio.save_from+1
            sta  P8ZP_SCRATCH_W1+1
            lda  #P8ZP_SCRATCH_W1
            rts
        }}
    }
}
