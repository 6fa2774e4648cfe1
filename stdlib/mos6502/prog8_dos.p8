; The part of `diskio` that needs only Commodore's DOS and the KERNAL's channels: commands, listings and open files.
; Each routine leaves the keyboard and the screen as input and output.
%option no_symbol_prefixing, ignore_unused
%import textio
%import conv
%import strings

diskio {
    %option merge

    const ubyte READ_IO_CHANNEL = 12
    const ubyte WRITE_IO_CHANNEL = 13
    const ubyte STATUS_EOF = $40

    private const ubyte PROBE_CHANNEL = 11
    private const ubyte COMMAND_CHANNEL = 15
    private const ubyte LONGEST_NAME = 50
    private const ubyte SAVE_SECONDARY = 1      ; the drive's channel for a new file whose name gives no mode

    ; Where the KERNAL counts its open files; 0 where it keeps that to itself.
    private const uword OPEN_FILE_COUNT = if sys.target == 64 or sys.target == 128 then $98 else if sys.target == 32 then $ae else 0

    ubyte @shared drivenumber = 8
    str list_filename = "\x00" * LONGEST_NAME
    str list_filetype = "\x00" * 3
    uword list_blocks
    ^^ubyte list_pattern
    bool list_skip_disk_name
    bool iteration_in_progress              ; a file or a listing is open for reading
    bool write_iteration_in_progress

    private ubyte read_status               ; not 0 once the file that is open for reading has ended

    ; OPEN with no name does not call the drive, and so cannot tell whether there is one.
    private sub open(ubyte channel, ubyte secondary, str name) -> bool {
        cbm.SETNAM(strings.length(name), name)
        cbm.SETLFS(channel, drivenumber, secondary)
        bool failed
        failed, void = cbm.OPEN()
        if not failed
            return true
        close(channel)
        return false
    }

    private sub open_input(ubyte channel, ubyte secondary, str name) -> bool {
        if @(name) == 0 or not open(channel, secondary, name)
            return false
        if not cbm.CHKIN(channel)
            return true
        close(channel)
        return false
    }

    private sub close(ubyte channel) {
        cbm.CLRCHN()
        cbm.CLOSE(channel)
    }

    ; A Commodore drive closes all its files along with the command channel. So while one is open, the KERNAL only
    ; forgets the channel, which is the last in its table.
    private sub close_commands() {
        cbm.CLRCHN()
        if OPEN_FILE_COUNT != 0 and (iteration_in_progress or write_iteration_in_progress)
            @(OPEN_FILE_COUNT)--
        else
            cbm.CLOSE(COMMAND_CHANNEL)
    }

    private sub read_word() -> uword {
        ubyte low = cbm.CHRIN()
        return mkword(cbm.CHRIN(), low)
    }

    ; Makes the file that f_open opened the input, for the KERNAL's own routines.
    sub reset_read_channel() {
        void cbm.CHKIN(READ_IO_CHANNEL)
    }

    ; Makes the file that f_open_w opened the output, for the KERNAL's own routines.
    sub reset_write_channel() {
        cbm.CHKOUT(WRITE_IO_CHANNEL)
    }

    ; Sends a command to the drive.
    sub send_command(str commandptr) {
        if open(COMMAND_CHANNEL, 15, commandptr)
            close_commands()
    }

    ; Opens the command channel as the output, and writes the first part of a command.
    private sub begin_command(str text) -> bool {
        if not open(COMMAND_CHANNEL, 15, "")
            return false
        cbm.CHKOUT(COMMAND_CHANNEL)
        if cbm.READST() >= $80 {
            close_commands()
            return false
        }
        write_text(text)
        return true
    }

    ; Opens the command channel as the input. CHKIN waits for ever for a drive that is missing, so it must listen first.
    private sub begin_status() -> bool {
        if not begin_command("")
            return false
        cbm.CLRCHN()
        void cbm.CHKIN(COMMAND_CHANNEL)
        return true
    }

    private sub write_text(str text) {
        while @(text) != 0 {
            cbm.CHROUT(@(text))
            text++
        }
    }

    private sub command_on(str verb, str name) {
        if begin_command(verb) {
            write_text(name)
            close_commands()
        }
    }

    ; Deletes a file.
    sub delete(str filenameptr) {
        command_on("s:", filenameptr)
    }

    ; Renames a file.
    sub rename(str oldfileptr, str newfileptr) {
        if begin_command("r:") {
            write_text(newfileptr)
            cbm.CHROUT('=')
            write_text(oldfileptr)
            close_commands()
        }
    }

    ; The drive's status message, which reading clears. It is kept in list_filename.
    sub status() -> str {
        if not begin_status()
            return "io error"
        ubyte length = 0
        do {
            ubyte character = cbm.CHRIN()
            if character >= ' ' and length != LONGEST_NAME {
                list_filename[length] = character
                length++
            }
        } until character == 13 or cbm.READST() != 0
        list_filename[length] = 0
        close_commands()
        cbm.CLEARST()
        if length == 0
            return "io error"
        return list_filename
    }

    ; The number of the drive's status message, which reading clears; 255 if the drive does not answer.
    sub status_code() -> ubyte {
        if not begin_status()
            return 255
        ubyte tens = cbm.CHRIN() - '0'
        ubyte ones = cbm.CHRIN() - '0'
        while cbm.READST() == 0 and cbm.CHRIN() != 13 {
        }
        close_commands()
        cbm.CLEARST()
        return if tens > 9 then 255 else tens * 10 + ones
    }

    ; Prints the directory; false if that fails. The STOP key ends it.
    sub directory() -> bool {
        return print_listing("$")
    }

    ; Prints the subdirectories.
    sub directory_dirs() -> bool {
        return print_listing("$:*=d")
    }

    ; Prints the program files, which on the X16 are all files.
    sub directory_files() -> bool {
        return print_listing("$:*=p")
    }

    private sub print_listing(str request) -> bool {
        if not open_listing(request)
            return false
        while begin_line() and not cbm.STOP2() {
            txt.print_uw(list_blocks)
            txt.spc()
            repeat {
                ubyte character = line_character()
                if character == 0
                    break
                txt.chrout(character)
            }
            txt.nl()
        }
        f_close()
        return true
    }

    ; A listing is a BASIC program: a load address, then lines of a link, a number of blocks and text.
    private sub open_listing(str request) -> bool {
        f_close()
        if not open_input(READ_IO_CHANNEL, 0, request)
            return false
        iteration_in_progress = true
        list_skip_disk_name = true
        void read_word()
        if cbm.READST() == 0
            return true
        f_close()
        return false
    }

    private sub begin_line() -> bool {
        if read_word() == 0 or cbm.READST() != 0
            return false
        list_blocks = read_word()
        return true
    }

    private sub line_character() -> ubyte {
        return if cbm.READST() == 0 then cbm.CHRIN() else 0
    }

    ; Reads a line into the list_ variables; false at the end, where lines have no quotes.
    private sub read_entry() -> bool {
        if not begin_line()
            return false
        ubyte character
        do {
            character = line_character()
            if character == 0
                return false
        } until character == '"'
        ubyte length = 0
        repeat {
            character = line_character()
            if character == '"' or character == 0
                break
            if length != LONGEST_NAME {
                list_filename[length] = character
                length++
            }
        }
        list_filename[length] = 0
        length = 0
        while character != 0 {
            character = line_character()
            if character > ' ' and character != '*' and length != 3 {
                list_filetype[length] = character
                length++
            }
        }
        list_filetype[length] = 0
        return true
    }

    ; The disk's name, kept in list_filename, or 0 if it cannot be read.
    sub diskname() -> str {
        if not open_listing("$")
            return 0
        bool found = read_entry()
        f_close()
        if not found
            return 0
        strings.rstrip(list_filename)
        return list_filename
    }

    ; Starts a listing of the names that match a pattern with ? and *, or of all for 0; false if that fails.
    sub lf_start_list(str pattern_ptr) -> bool {
        return start_list("$", pattern_ptr)
    }

    ; Like lf_start_list, for subdirectories only.
    sub lf_start_list_dirs(str pattern_ptr) -> bool {
        return start_list("$:*=d", pattern_ptr)
    }

    ; Like lf_start_list, for program files only.
    sub lf_start_list_files(str pattern_ptr) -> bool {
        return start_list("$:*=p", pattern_ptr)
    }

    ; Starts a listing of the names that begin with a text, which the drive picks out.
    sub lf_start_list_having_prefix(str prefix) -> bool {
        list_filename[0] = '$'
        list_filename[1] = ':'
        ubyte length = strings.ncopy(prefix, &list_filename + 2, LONGEST_NAME - 3)
        list_filename[length + 2] = '*'
        list_filename[length + 3] = 0
        return start_list(list_filename, 0)
    }

    private sub start_list(str request, str pattern) -> bool {
        list_pattern = pattern
        bool opened = open_listing(request)
        cbm.CLRCHN()
        return opened
    }

    private sub next_entry() -> bool {
        if not iteration_in_progress
            return false
        cbm.CLEARST()
        reset_read_channel()
        if list_skip_disk_name {
            list_skip_disk_name = false
            void read_entry()
        }
        if read_entry() {
            cbm.CLRCHN()
            return true
        }
        f_close()
        return false
    }

    ; Puts the listing's next entry in list_filename, list_filetype and list_blocks; false at the end.
    sub lf_next_entry() -> bool {
        while next_entry() {
            if list_pattern == 0 or strings.pattern_match(list_filename, list_pattern)
                return true
        }
        return false
    }

    ; Ends a listing.
    sub lf_end_list() {
        f_close()
    }

    private uword names_end
    private uword names_room
    private ubyte names_count

    ; Writes the names of the matching files, each ended by 0, and one more 0. Gives their number, with the carry set
    ; if the buffer was too small for all.
    sub list_filenames(str pattern_ptr, uword filenames_buffer @capacity(filenames_buf_size),
                       uword filenames_buf_size) -> ubyte {
        begin_names(pattern_ptr, filenames_buffer, filenames_buf_size)
        while lf_next_entry() {
            if not add_name() {
                sys.set_carry()
                return names_count
            }
        }
        sys.clear_carry()
        return names_count
    }

    private sub begin_names(str pattern, uword buffer, uword size) {
        names_end = buffer
        names_room = size
        names_count = 0
        if size != 0
            @(buffer) = 0
        void lf_start_list(pattern)
    }

    private sub add_name() -> bool {
        if list_filetype == "dir"
            return true
        ubyte size = strings.length(list_filename) + 1
        if size >= names_room or names_count == 255 {
            f_close()
            return false
        }
        void strings.copy(list_filename, names_end)
        names_end += size
        names_room -= size
        @(names_end) = 0
        names_count++
        return true
    }

    ; Whether a file can be read. Asking the command channel instead would close the drive's other files.
    sub exists(str filename) -> bool {
        if not open_input(PROBE_CHANNEL, PROBE_CHANNEL, filename)
            return false
        void cbm.CHRIN()
        bool found = cbm.READST() & ~STATUS_EOF == 0
        close(PROBE_CHANNEL)
        return found
    }

    ; The address in a file's first two bytes, or 0 if it cannot be read.
    sub get_loadaddress(str filename) -> uword {
        if not open_input(PROBE_CHANNEL, PROBE_CHANNEL, filename)
            return 0
        uword address = read_word()
        if cbm.READST() & ~STATUS_EOF != 0
            address = 0
        close(PROBE_CHANNEL)
        return address
    }

    ; Opens a file for reading, in place of the one that was open; false if that fails.
    sub f_open(str filenameptr) -> bool {
        f_close()
        read_status = 0
        iteration_in_progress = exists(filenameptr) and open(READ_IO_CHANNEL, READ_IO_CHANNEL, filenameptr)
        return iteration_in_progress
    }

    ; Closes the file that f_open opened.
    sub f_close() {
        if iteration_in_progress
            close(READ_IO_CHANNEL)
        iteration_in_progress = false
    }

    private sub begin_reading() -> bool {
        if not iteration_in_progress or read_status != 0
            return false
        cbm.CLEARST()
        reset_read_channel()
        return true
    }

    private sub read_bytes(uword buffer, uword count) -> uword {
        uword done = 0
        while done != count and read_status == 0 {
            ubyte value = cbm.CHRIN()
            read_status = cbm.READST()
            if read_status & ~STATUS_EOF != 0
                break
            buffer[done] = value
            done++
        }
        return done
    }

    ; Reads from the file that is open as PROBE_CHANNEL. The one that f_open opened goes on where it was.
    private sub read_probe(uword buffer, uword count) -> uword {
        ubyte kept_status = read_status
        read_status = cbm.READST()
        count = read_bytes(buffer, count)
        read_status = kept_status
        return count
    }

    ; Reads the rest of the file and gives its size.
    sub f_read_all(uword bufferpointer) -> uword {
        return f_read(bufferpointer, $ffff)
    }

    ; Reads up to CR or LF, at most 255 characters, and ends them with 0. Gives their number and the I/O status.
    asmsub f_readline(^^ubyte bufptr @AY) clobbers(X) -> ubyte @Y, ubyte @A {
        @(bufptr) = 0
        if not begin_reading()
            return 0, read_status | STATUS_EOF
        ubyte length = 0
        do {
            ubyte character = cbm.CHRIN()
            read_status = cbm.READST()
            if character == 13 or character == 10 or read_status & ~STATUS_EOF != 0
                break
            bufptr[length] = character
            length++
        } until read_status != 0 or length == 255
        bufptr[length] = 0
        cbm.CLRCHN()
        return length, read_status
    }

    private ubyte write_secondary

    ; Opens a new file for writing; a name that begins with `@:` replaces an old one. `status` tells of most faults.
    sub f_open_w(str filenameptr) -> bool {
        return open_output(SAVE_SECONDARY, filenameptr)
    }

    private sub open_output(ubyte secondary, str name) -> bool {
        f_close_w()
        write_secondary = secondary
        write_iteration_in_progress = open(WRITE_IO_CHANNEL, secondary, name)
        return write_iteration_in_progress and cbm.READST() == 0
    }

    ; Closes the file that f_open_w opened.
    sub f_close_w() {
        if write_iteration_in_progress
            close(WRITE_IO_CHANNEL)
        write_iteration_in_progress = false
    }

    ; Saving takes the same channel of the drive as f_open_w, whose file would be left unfinished.
    private sub free_save_channel() {
        if write_secondary == SAVE_SECONDARY
            f_close_w()
    }

    private sub begin_writing() -> bool {
        if not write_iteration_in_progress
            return false
        cbm.CLEARST()
        reset_write_channel()
        return true
    }

    private sub write_bytes(uword buffer, uword count) {
        repeat count {
            cbm.CHROUT(@(buffer))
            buffer++
        }
    }

    private sub end_writing() -> bool {
        bool written = cbm.READST() == 0
        cbm.CLRCHN()
        return written
    }
}
