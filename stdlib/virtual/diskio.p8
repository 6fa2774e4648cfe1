; Files of the host, inside the machine's folder. One file can be open for reading and one for writing.
%option no_symbol_prefixing, ignore_unused
%import textio
%import prog8_host

diskio {
    private const ubyte READING = 0
    private const ubyte WRITING = 1
    private const ubyte WHOLE = 2               ; the handle of the routines that open and close a file themselves
    private const ubyte FILES = 1
    private const ubyte FOLDERS = 2

    private ubyte[256] name_buffer
    private ubyte[2] pair
    private bool failed

    private sub note(bool success) -> bool {
        failed = not success
        return success
    }

    private sub print_entries(ubyte kinds) -> bool {
        uword number = 0
        repeat {
            ubyte kind
            long size
            kind, size = prog8_host.folder_entry(number, &name_buffer)
            if kind == 0
                return note(true)
            if kind & kinds != 0 {
                txt.print_l(size)
                txt.tab()
                txt.print(&name_buffer)
                if kind == FOLDERS
                    txt.chrout('/')
                txt.nl()
            }
            number++
        }
    }

    ; Prints the directory; false if that fails.
    sub directory() -> bool {
        return print_entries(FILES | FOLDERS)
    }

    ; Prints the directory's folders; false if that fails.
    sub directory_dirs() -> bool {
        return print_entries(FOLDERS)
    }

    ; Prints the directory's files; false if that fails.
    sub directory_files() -> bool {
        return print_entries(FILES)
    }

    ; The name of the disk.
    sub diskname() -> str {
        return "virtual"
    }

    ; The path of the current folder.
    sub curdir() -> str {
        prog8_host.current_folder(&name_buffer)
        return &name_buffer
    }

    ; Changes the current folder.
    sub chdir(str path) {
        void note(prog8_host.change_folder(path))
    }

    ; Makes a folder.
    sub mkdir(str name) {
        void note(prog8_host.make_folder(name))
    }

    ; Removes an empty folder.
    sub rmdir(str name) {
        void note(prog8_host.file_delete(name))
    }

    ; Deletes a file.
    sub delete(str filenameptr) {
        void note(prog8_host.file_delete(filenameptr))
    }

    ; Renames a file.
    sub rename(str oldfileptr, str newfileptr) {
        void note(prog8_host.file_rename(oldfileptr, newfileptr))
    }

    ; Whether a file exists.
    sub exists(str filename) -> bool {
        defer prog8_host.file_close(WHOLE)
        return prog8_host.file_open(WHOLE, filename, 0)
    }

    ; The drive's message about the last operation.
    sub status() -> str {
        if failed
            return "62,failed,00,00"
        return "00,ok,00,00"
    }

    ; The number in the drive's message: 0 if the last operation went well.
    sub status_code() -> ubyte {
        return if failed then 62 else 0
    }

    ; Opens a file for reading; false if that fails.
    sub f_open(str filenameptr) -> bool {
        f_close()
        return note(prog8_host.file_open(READING, filenameptr, 0))
    }

    ; Reads at most `num_bytes` and returns how many there were.
    sub f_read(str bufferpointer @holds(num_bytes), uword num_bytes) -> uword {
        return lsw(prog8_host.file_read(READING, bufferpointer, num_bytes))
    }

    ; Reads the rest of the file, up to 65535 bytes, and returns how many there were.
    sub f_read_all(str bufferpointer) -> uword {
        return f_read(bufferpointer, lsw(min(remaining(READING), 65535)))
    }

    ; Reads a line without its end, and returns its length. The carry is clear if the file had nothing left.
    sub f_readline(str bufptr) -> ubyte {
        ubyte count = 0
        bool ended = false
        while count != 255 {
            ended = f_read(bufptr + count, 1) == 0
            if ended or bufptr[count] in [0, 10, 13]
                break
            count++
        }
        bufptr[count] = 0
        if ended and count == 0 {
            sys.clear_carry()
            return 0
        }
        sys.set_carry()
        return count
    }

    ; Moves to a position in the file being read; false if that fails.
    sub f_seek(long position) -> bool {
        return note(prog8_host.file_seek(READING, position))
    }

    ; The position in the file being read, and its size.
    sub f_tell() -> long, long {
        return prog8_host.file_tell(READING)
    }

    ; Closes the file being read, if there is one.
    sub f_close() {
        prog8_host.file_close(READING)
    }

    ; Opens a file for writing; false if that fails.
    sub f_open_w(str filenameptr) -> bool {
        f_close_w()
        return note(prog8_host.file_open(WRITING, filenameptr, 1))
    }

    ; Writes to the open file; false if that fails.
    sub f_write(str bufferpointer @holds(num_bytes), uword num_bytes) -> bool {
        return note(prog8_host.file_write(WRITING, bufferpointer, num_bytes) == num_bytes)
    }

    ; Closes the file being written, if there is one.
    sub f_close_w() {
        prog8_host.file_close(WRITING)
    }

    private sub remaining(ubyte handle) -> long {
        long position, size = prog8_host.file_tell(handle)
        return size - position
    }

    private sub read_header() -> uword {
        if prog8_host.file_read(WHOLE, &pair, 2) != 2
            return 0
        return mkword(pair[1], pair[0])
    }

    private sub read_rest(pointer address) -> uword {
        return lsw(address + prog8_host.file_read(WHOLE, address, remaining(WHOLE)))
    }

    ; The address in the first two bytes of a file, or 0.
    sub get_loadaddress(str filename) -> uword {
        defer prog8_host.file_close(WHOLE)
        if not note(prog8_host.file_open(WHOLE, filename, 0))
            return 0
        return read_header()
    }

    ; Loads a file to the address in its header, or to the override if that is not 0. Returns the end address, or 0.
    sub load(str filenameptr, pointer address_override) -> uword {
        defer prog8_host.file_close(WHOLE)
        if not note(prog8_host.file_open(WHOLE, filenameptr, 0) and remaining(WHOLE) >= 2)
            return 0
        pointer address = read_header()
        return read_rest(if address_override != 0 then address_override else address)
    }

    ; Loads a file that has no header. Returns the end address, or 0.
    sub load_raw(str filenameptr, pointer start_address) -> uword {
        defer prog8_host.file_close(WHOLE)
        if not note(prog8_host.file_open(WHOLE, filenameptr, 0))
            return 0
        return read_rest(start_address)
    }

    ; Loads a compiled library. Returns the end address, or 0.
    sub loadlib(str libnameptr, pointer libaddress) -> uword {
        return load_raw(libnameptr, libaddress)
    }

    private sub store(str name, pointer address, uword size, ubyte header_size) -> bool {
        defer prog8_host.file_close(WHOLE)
        pair[0] = lsb(address)
        pair[1] = msb(lsw(address))
        return note(prog8_host.file_open(WHOLE, name, 1)
            and prog8_host.file_write(WHOLE, &pair, header_size) == header_size
            and prog8_host.file_write(WHOLE, address, size) == size)
    }

    ; Saves memory, after a header with its address; false if that fails.
    sub save(str filenameptr, pointer start_address @holds(savesize), uword savesize) -> bool {
        return store(filenameptr, start_address, savesize, 2)
    }

    ; Saves memory without a header; false if that fails.
    sub save_raw(str filenameptr, pointer start_address @holds(savesize), uword savesize) -> bool {
        return store(filenameptr, start_address, savesize, 0)
    }
}
