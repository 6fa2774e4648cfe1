; Files and directories on the SD card or a disk drive, with one file open for reading and one for writing.
; Transfers that pass the end of a RAM bank go on in the next, and leave that selected.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos_programs

diskio {
    ; Reads from the open file and gives the number of bytes, which is less than asked for only at the end.
    ; An address in the I/O page, such as a port of VERA, does not advance.
    sub f_read(uword bufferpointer @holds(num_bytes), uword num_bytes) -> uword {
        if not begin_reading()
            return 0
        uword left = num_bytes
        while left != 0 and read_status == 0 {
            bool unsupported
            uword count
            unsupported, count = cx16.MACPTR(portion(left, 2), bufferpointer, msb(bufferpointer) == $9f)
            if unsupported
                count = read_bytes(bufferpointer, 1)
            read_status = cbm.READST()
            bufferpointer = advance(bufferpointer, count, unsupported)
            left -= count
        }
        cbm.CLRCHN()
        return num_bytes - left
    }

    ; Writes to the open file; false if that fails. An address in the I/O page does not advance.
    sub f_write(uword bufferpointer @holds(num_bytes), uword num_bytes) -> bool {
        if not begin_writing()
            return false
        while num_bytes != 0 and cbm.READST() == 0 {
            bool unsupported
            uword count
            unsupported, count = cx16.MCIOUT(portion(num_bytes, 1), bufferpointer, msb(bufferpointer) == $9f)
            if unsupported {
                cbm.CHROUT(@(bufferpointer))
                count = 1
            }
            bufferpointer = advance(bufferpointer, count, unsupported)
            num_bytes -= count
        }
        return end_writing()
    }

    ; What to ask of MACPTR or MCIOUT, which take 0 for a number of whole pages.
    private sub portion(uword left, ubyte pages) -> ubyte {
        if msb(left) == 0
            return lsb(left)
        return if msb(left) >= pages then 0 else 255
    }

    private sub advance(uword address, uword count, bool switch_bank) -> uword {
        if msb(address) == $9f
            return address
        address += count
        if msb(address) < $c0
            return address
        if switch_bank
            cx16.rambank(cx16.getrambank() + 1)
        return address - $2000
    }

    ; Opens a file for writing at any position, keeping what it holds; false if that fails, as it does for a name of more
    ; than 46 characters.
    sub f_open_w_seek(str filename) -> bool {
        ubyte length = strings.ncopy(filename, list_filename, LONGEST_NAME - 4)
        if filename[length] != 0
            return false
        void strings.copy(",s,m", &list_filename + length)
        return open_output(WRITE_IO_CHANNEL, list_filename)
    }

    ; Moves to a position in the file that is open for reading; false if that fails.
    sub f_seek(long position) -> bool {
        read_status = 0
        return seek(READ_IO_CHANNEL, position)
    }

    ; Moves to a position in the file that f_open_w_seek opened; false if that fails.
    sub f_seek_w(long position) -> bool {
        return seek(write_secondary, position)
    }

    private sub seek(ubyte secondary, long position) -> bool {
        if not begin_command("p")
            return false
        cbm.CHROUT(secondary)
        write_bytes(&position, 4)
        close_commands()
        return status_code() == 0
    }

    ; The position in the file that is open for reading, and its size; zeros if the drive cannot tell.
    sub f_tell() -> long, long {
        return ask("t\x0c")
    }

    ; The sector and the cluster at the position in the file that is open for reading; zeros if the drive cannot tell.
    sub f_fatlba() -> long, long {
        return ask("fl\x0c")
    }

    ; The answer reads "07,11111111 22222222," in hexadecimal.
    private sub ask(str question) -> long, long {
        send_command(question)
        if not strings.startswith(status(), "07,")
            return 0, 0
        list_filename[11] = 0
        list_filename[20] = 0
        return conv.hex2long(&list_filename + 3), conv.hex2long(&list_filename + 12)
    }

    ; Loads a whole file, its first two bytes included. Gives the address after the last byte, or 0 if it fails.
    sub load_raw(str filenameptr, uword startaddress) -> uword {
        return kernal_load(filenameptr, 2, 0, startaddress)
    }

    ; Loads a file built with `%output library`. Gives the address after it, or 0 if it fails.
    sub loadlib(str libnameptr, uword libaddress) -> uword {
        return load_raw(libnameptr, libaddress)
    }

    ; The size of the file that was just loaded, from the RAM bank and the address where it began and its end address.
    sub load_size(ubyte startbank, uword startaddress, uword endaddress) -> long {
        return (cx16.getrambank() - startbank as long) * $2000 + endaddress - startaddress
    }

    ; Loads a file into video memory, without its first two bytes; false if that fails.
    asmsub vload(str name @R0, ubyte bank @A, uword startaddress @R1) clobbers(X,Y) -> bool @A {
        return load_video(name, 0, bank, startaddress)
    }

    ; Loads a whole file into video memory; false if that fails.
    asmsub vload_raw(str name @R0, ubyte bank @A, uword startaddress @R1) clobbers(X,Y) -> bool @A {
        return load_video(name, 2, bank, startaddress)
    }

    private sub load_video(str name, ubyte secondary, ubyte bank, uword address) -> bool {
        name_file(name, secondary)
        bool failed
        failed, void, void = cbm.LOAD(bank + 2, address)
        return not failed
    }

    ; Saves memory as it is; false if that fails. It closes the file of f_open_w.
    sub save_raw(str filenameptr, uword startaddress @holds(savesize), uword savesize) -> bool {
        free_save_channel()
        name_file(filenameptr, 0)
        cx16.r0 = startaddress
        bool failed
        failed, void = cx16.BSAVE(lsb(&cx16.r0), startaddress + savesize)
        return not failed and cbm.READST() == 0
    }

    ; Like lf_next_entry, for a pattern in small ISO letters that matches capitals too.
    sub lf_next_entry_nocase() -> bool {
        while next_entry() {
            if list_pattern == 0 or strings.pattern_match_nocase(list_filename, list_pattern, true)
                return true
        }
        return false
    }

    ; Like list_filenames, for a pattern in small ISO letters that matches capitals too.
    sub list_filenames_nocase(str lowercase_pattern_ptr, uword filenames_buffer @capacity(filenames_buf_size),
                              uword filenames_buf_size) -> ubyte {
        begin_names(lowercase_pattern_ptr, filenames_buffer, filenames_buf_size)
        while lf_next_entry_nocase() {
            if not add_name() {
                sys.set_carry()
                return names_count
            }
        }
        sys.clear_carry()
        return names_count
    }

    ; Changes the current directory.
    sub chdir(str path) {
        command_on("cd:", path)
    }

    ; Makes a directory.
    sub mkdir(str name) {
        command_on("md:", name)
    }

    ; Removes an empty directory. A name with * is ignored.
    sub rmdir(str name) {
        if not strings.contains(name, '*')
            command_on("rd:", name)
    }

    ; Renames the disk.
    sub relabel(str name) {
        command_on("r-h:", name)
    }

    ; The path of the current directory, or 0 if it cannot be read or has over 79 characters.
    sub curdir() -> str {
        ubyte[80] path
        if not start_list("$=c", 0)
            return 0
        ubyte first = len(path) - 1         ; the drive lists the deepest directory first
        while next_entry() {
            if list_filename[0] == '/'
                continue
            ubyte length = strings.length(list_filename)
            if length >= first {
                f_close()
                return 0
            }
            while length != 0 {
                length--
                first--
                path[first] = list_filename[length]
            }
            first--
            path[first] = '/'
        }
        if first == len(path) - 1 {
            first--
            path[first] = '/'
        }
        return &path + first
    }

    ; Selects the SD card's quick reading (1), quick writing (2), both (3) or neither (0); false if that fails.
    sub fastmode(ubyte mode) -> bool {
        if not begin_command("u0>b")
            return false
        cbm.CHROUT(mode)
        close_commands()
        return status_code() == 0
    }

    ; Sets drivenumber to the drive that was used last, such as the one that the program came from.
    sub reuse_last_drive() {
        ubyte device
        void, device, void = cx16.getlfs()
        if device >= 8
            drivenumber = device
    }
}
