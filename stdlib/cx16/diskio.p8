; Files and directories on the SD card or a disk drive, with one file open for reading and one for writing.
; Transfers that pass the end of a RAM bank go on in the next, and leave that selected.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos_listing
%import prog8_dos_programs

diskio {
    ; Whether a file can be read. It reads the drive's status, which clears that.
    sub exists(str filename) -> bool {
        if not open_existing(PROBE_CHANNEL, filename)
            return false
        close(PROBE_CHANNEL)
        return true
    }

    ; Opens a file for reading, in place of the one that was open; false if that fails. It clears the drive's status.
    sub f_open(str filenameptr) -> bool {
        f_close()
        iteration_in_progress = open_existing(READ_IO_CHANNEL, filenameptr)
        return iteration_in_progress
    }

    private sub open_existing(ubyte channel, str name) -> bool {
        set_name(name)
        return @(name) != 0 and open(channel, channel) and is_accepted(channel)
    }

    ; Whether the drive has opened the file too.
    private sub is_accepted(ubyte channel) -> bool {
        if status_code() == 0
            return true
        close(channel)
        return false
    }

    ; Reads from the open file and gives the number of bytes, which is less than asked for only at the end. Reading the
    ; last byte closes the file. An address in the I/O page, such as a port of VERA, does not advance.
    sub f_read(uword bufferpointer @holds(num_bytes), uword num_bytes) -> uword {
        if not iteration_in_progress
            return 0
        bytes_left = num_bytes
        read_blocks(bufferpointer)
        return num_bytes - bytes_left
    }

    ; Reads the rest of the file and gives its size.
    sub f_read_all(uword bufferpointer) -> uword {
        return f_read(bufferpointer, $ffff)
    }

    ; Writes to the open file; false if that fails. An address in the I/O page does not advance.
    sub f_write(uword bufferpointer @holds(num_bytes), uword num_bytes) -> bool {
        if not write_iteration_in_progress
            return num_bytes == 0
        bytes_left = num_bytes
        return write_blocks(bufferpointer) == 0
    }

    ; A transfer goes in blocks where the drive can do that, or else in single bytes, until this is 0 or the I/O status
    ; is not. Its address is in P8ZP_SCRATCH_W1.
    private uword @scratch bytes_left

    private asmsub read_blocks(uword address @AY) clobbers(A,X,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            ldx  #diskio.READ_IO_CHANNEL
            jsr  cbm.CHKIN
            lda  diskio.bytes_left
            dec  a
            ora  diskio.bytes_left+1
            beq  _single
_next       lda  #255
            ldx  diskio.bytes_left+1
            bne  +
            lda  diskio.bytes_left
            beq  _done
+           ldx  P8ZP_SCRATCH_W1
            ldy  P8ZP_SCRATCH_W1+1
            cpy  #$9f               ; the carry keeps the address as it is
            beq  +
            clc
+           jsr  cx16.MACPTR
            bcs  _byte
            jsr  diskio.count_byte._block
            jsr  cbm.READST
            bra  +
_byte       jsr  cbm.CHRIN
            sta  (P8ZP_SCRATCH_W1)
            jsr  cbm.READST
            bit  #255 - diskio.STATUS_EOF
            bne  _close
            pha
            jsr  diskio.count_byte
            pla
+           beq  _next
_close      stz  diskio.iteration_in_progress
            jsr  cbm.CLRCHN
            lda  #diskio.READ_IO_CHANNEL
            jmp  cbm.CLOSE
_single     jsr  cbm.CHRIN          ; much quicker than a block of one byte
            sta  (P8ZP_SCRATCH_W1)
            jsr  cbm.READST
            bit  #255 - diskio.STATUS_EOF
            bne  _close
            stz  diskio.bytes_left
            tax
            bne  _close
_done       jmp  cbm.CLRCHN
        }}
    }

    ; Gives the I/O status.
    private asmsub write_blocks(uword address @AY) clobbers(X,Y) -> ubyte @A {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            ldx  #diskio.WRITE_IO_CHANNEL
            jsr  cbm.CHKOUT
_next       lda  #255
            ldx  diskio.bytes_left+1
            bne  +
            lda  diskio.bytes_left
            beq  _done
+           ldx  P8ZP_SCRATCH_W1
            ldy  P8ZP_SCRATCH_W1+1
            cpy  #$9f
            beq  +
            clc
+           jsr  cx16.MCIOUT
            bcs  _byte
            jsr  diskio.count_byte._block
            bra  +
_byte       lda  (P8ZP_SCRATCH_W1)
            jsr  cbm.CHROUT
            jsr  diskio.count_byte
+           jsr  cbm.READST
            beq  _next
_done       pha
            jsr  cbm.CLRCHN
            pla
            rts
        }}
    }

    ; Moves on by a byte, or from `_block` by X bytes. After a block the KERNAL has selected the next RAM bank itself.
    private asmsub count_byte() clobbers(A,X,Y) {
        %asm {{
            ldx  #1
            lda  P8ZP_SCRATCH_W1
            inc  a
            bne  _block
            lda  P8ZP_SCRATCH_W1+1
            cmp  #$bf
            bne  _block
            inc  $00
_block      txa
            eor  #$ff
            sec
            adc  diskio.bytes_left
            sta  diskio.bytes_left
            bcs  +
            dec  diskio.bytes_left+1
+           ldy  P8ZP_SCRATCH_W1+1
            cpy  #$9f
            beq  _done
            txa
            clc
            adc  P8ZP_SCRATCH_W1
            sta  P8ZP_SCRATCH_W1
            bcc  _done
            iny
            cpy  #$c0
            bne  +
            ldy  #$a0
+           sty  P8ZP_SCRATCH_W1+1
_done       rts
        }}
    }

    ; Opens a new file for writing; false if that fails, as it does for a file that exists, unless the name begins with
    ; `@:`. It clears the drive's status.
    sub f_open_w(str filename) -> bool {
        return open_output(filename, ",s,w")
    }

    ; Opens a file for writing at any position, keeping what it holds; false if that fails.
    sub f_open_w_seek(str filename) -> bool {
        return open_output(filename, ",s,m")
    }

    private sub open_output(str name, str mode) -> bool {
        f_close_w()
        begin_request(name)
        extend_request(mode)
        write_iteration_in_progress = open_request(WRITE_IO_CHANNEL) and is_accepted(WRITE_IO_CHANNEL)
        return write_iteration_in_progress
    }

    ; Moves to a position in the file that is open for reading; false if that fails, as it does after the last byte.
    sub f_seek(long position) -> bool {
        return seek(READ_IO_CHANNEL, position)
    }

    ; Moves to a position in the file that f_open_w_seek opened; false if that fails.
    sub f_seek_w(long position) -> bool {
        return seek(WRITE_IO_CHANNEL, position)
    }

    private sub seek(ubyte channel, long position) -> bool {
        request[0] = 'p'
        request[1] = channel
        pokel(&request + 2, position)
        request_length = 6
        if open_request(COMMAND_CHANNEL)
            close_commands()
        return status_code() == 0
    }

    ; The position in the file that is open for reading, and its size; zeros if the drive cannot tell. It leaves the file
    ; as the input.
    sub f_tell() -> long, long {
        return ask("t\x0c")
    }

    ; The sector and the cluster at the position in the file that is open for reading; zeros if the drive cannot tell. It
    ; leaves the file as the input.
    sub f_fatlba() -> long, long {
        return ask("fl\x0c")
    }

    ; The answer reads "07,11111111 22222222," in hexadecimal.
    private sub ask(str question) -> long, long {
        ubyte[8] @dirty numbers             ; the second and the first, as longs
        for index in 7 downto 0
            numbers[index] = 0
        set_name(question)
        if open(COMMAND_CHANNEL, COMMAND_CHANNEL) {
            void cbm.CHKIN(COMMAND_CHANNEL)
            if read_hex_byte() == 7 {
                for index in 7 downto 0 {
                    if index & 3 == 3
                        void cbm.CHRIN()
                    numbers[index] = read_hex_byte()
                }
            }
            while cbm.READST() == 0
                void cbm.CHRIN()
            close_commands()
        }
        if iteration_in_progress
            reset_read_channel()
        return peekl(&numbers + 4), peekl(&numbers)
    }

    private sub read_hex_byte() -> ubyte {
        ubyte high = read_hex_digit() << 4
        return high | read_hex_digit()
    }

    private sub read_hex_digit() -> ubyte {
        ubyte character = cbm.CHRIN()
        return (if character > '9' then character + 9 else character) & 15
    }

    ; Loads a whole file, its first two bytes included. Gives the address after the last byte, or 0 if it fails.
    sub load_raw(str filenameptr, uword startaddress) -> uword {
        return kernal_load(filenameptr, 2, startaddress)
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

    ; Saves memory as it is; false if that fails.
    sub save_raw(str filenameptr, uword startaddress @holds(savesize), uword savesize) -> bool {
        name_file(filenameptr, 0)
        save_from = startaddress
        return not kernal_save_raw(startaddress + savesize) and cbm.READST() == 0
    }

    private asmsub kernal_save_raw(uword end @XY) clobbers(A,X,Y) -> bool @Pc {
        %asm {{
            jsr  diskio.point_at_first
            jmp  cx16.BSAVE
        }}
    }

    ; Like lf_next_entry, for a pattern in small ISO letters that matches capitals too.
    sub lf_next_entry_nocase() -> bool {
        return next_match(true)
    }

    ; Like list_filenames, for a pattern in small ISO letters that matches capitals too.
    sub list_filenames_nocase(str lowercase_pattern_ptr, uword filenames_buffer @capacity(filenames_buf_size),
                              uword filenames_buf_size) -> ubyte {
        return list_names(lowercase_pattern_ptr, filenames_buffer, filenames_buf_size, true)
    }

    ; Changes the current directory.
    sub chdir(str path) {
        begin_request("cd:")
        send_request(path)
    }

    ; Makes a directory.
    sub mkdir(str name) {
        begin_request("md:")
        send_request(name)
    }

    ; Removes an empty directory. A name with * is ignored.
    sub rmdir(str name) {
        if strings.contains(name, '*')
            return
        begin_request("rd:")
        send_request(name)
    }

    ; Renames the disk.
    sub relabel(str name) {
        begin_request("r-h:")
        send_request(name)
    }

    ; The path of the current directory, or 0 if it cannot be read or has over 79 characters.
    sub curdir() -> str {
        ubyte[80] @dirty path
        if not start_list("$=c", 0)
            return 0
        ubyte first = len(path) - 1         ; the drive lists the deepest directory first
        path[first] = 0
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
        begin_request("u0>b0")
        request[4] |= mode
        send_request("")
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
