; Reading a drive's directory. It comes as a BASIC program: a load address, then lines of a link, a number of blocks and
; text. The first line has the disk's name in quotes, the others a file's name in quotes and its type, and the last none.
%option no_symbol_prefixing, ignore_unused
%import prog8_dos

diskio {
    %option merge

    str list_filetype = "\x00" * 3
    uword list_blocks
    ^^ubyte list_pattern
    bool list_skip_disk_name

    ; A 1581 calls a subdirectory a partition, of the type CBM.
    private sub subdirectories() -> str {
        return if ON_X16 then "$:*=d" else "$:*=c"
    }

    ; Leaves the listing as the input, at its first link.
    private sub open_listing(str name) -> bool {
        f_close()
        set_name(name)
        if not open(READ_IO_CHANNEL, 0)
            return false
        iteration_in_progress = true
        reset_read_channel()
        void read_word()
        if cbm.READST() == 0
            return true
        f_close()
        return false
    }

    ; Reads a link and a number of blocks; false at the end.
    private sub begin_line() -> bool {
        void cbm.CHRIN()
        void cbm.CHRIN()
        uword blocks = read_word()
        if cbm.READST() != 0
            return false
        list_blocks = blocks
        return true
    }

    ; The next character of a line, and whether it is 0. That ends a line, and stands for the carriage returns that the
    ; KERNAL gives after an error too.
    private asmsub line_character() clobbers(X,Y) -> ubyte @A, bool @Pz {
        %asm {{
            jsr  cbm.CHRIN
            cmp  #13
            bne  +
            jsr  cbm.READST
            cmp  #1
            lda  #13
            bcc  +
            lda  #0
+           tax
            rts
        }}
    }

    ; Prints the directory, or a message and gives false. The STOP key ends it.
    sub directory() -> bool {
        return print_listing("$")
    }

    ; Prints the subdirectories.
    sub directory_dirs() -> bool {
        return print_listing(subdirectories())
    }

    ; Prints the program files, which on the X16 are all files.
    sub directory_files() -> bool {
        return print_listing("$:*=p")
    }

    private sub print_listing(str name) -> bool {
        if not open_listing(name) {
            txt.print("\ni/o error, status: 1\n")
            return false
        }
        while begin_line() and not cbm.STOP2() {
            txt.print_uw(list_blocks)
            ubyte character = ' '
            do {
                txt.chrout(character)
                character, void = line_character()
            } until character == 0
            txt.nl()
        }
        f_close()
        return true
    }

    ; Reads a line's text up to the end of its name, into list_filename; true if it has none.
    private asmsub lacks_name() clobbers(A,X,Y) -> bool @Pz {
        %asm {{
-           jsr  diskio.line_character
            beq  _done
            cmp  #$22               ; a quote
            bne  -
            ldy  #0
_next       sty  P8ZP_SCRATCH_B1
            jsr  diskio.line_character
            beq  _done
            ldy  P8ZP_SCRATCH_B1
            cmp  #$22
            beq  +
            sta  diskio.list_filename,y
            cpy  #diskio.LONGEST_NAME
            beq  _next
            iny
            bne  _next              ; always
+           lda  #0
            sta  diskio.list_filename,y
            lda  #1
_done       rts
        }}
    }

    private sub read_type() {
        do {
            list_filetype[0] = cbm.CHRIN()
        } until list_filetype[0] != ' '
        list_filetype[1] = cbm.CHRIN()
        list_filetype[2] = cbm.CHRIN()
        skip_line()
    }

    private asmsub skip_line() clobbers(A,X,Y) {
        %asm {{
-           jsr  diskio.line_character
            bne  -
            rts
        }}
    }

    ; The disk's name, kept in list_filename, or 0 if it cannot be read.
    sub diskname() -> str {
        bool found = open_listing("$") and begin_line() and not lacks_name()
        f_close()
        if not found
            return 0
        ubyte length = strings.length(list_filename)
        while length != 0 and list_filename[length - 1] == ' ' {
            length--
            list_filename[length] = 0
        }
        return list_filename
    }

    ; Starts a listing of the names that match a pattern with ? and *, or of all for 0; false if that fails.
    sub lf_start_list(str pattern_ptr) -> bool {
        return start_list("$", pattern_ptr)
    }

    ; Like lf_start_list, for subdirectories only.
    sub lf_start_list_dirs(str pattern_ptr) -> bool {
        return start_list(subdirectories(), pattern_ptr)
    }

    ; Like lf_start_list, for program files only.
    sub lf_start_list_files(str pattern_ptr) -> bool {
        return start_list("$:*=p", pattern_ptr)
    }

    ; Starts a listing of the names that begin with a text, which the drive picks out.
    sub lf_start_list_having_prefix(str prefix) -> bool {
        begin_request("$:")
        extend_request(prefix)
        extend_request("*")
        return request_length != TOO_LONG and start_list(request, 0)
    }

    private sub start_list(str name, str pattern) -> bool {
        list_pattern = pattern
        list_skip_disk_name = true
        if not open_listing(name)
            return false
        cbm.CLRCHN()
        return true
    }

    private sub next_entry() -> bool {
        if not iteration_in_progress
            return false
        reset_read_channel()
        if list_skip_disk_name {
            list_skip_disk_name = false
            void begin_line()
            skip_line()
        }
        if not begin_line() or lacks_name() {
            f_close()
            return false
        }
        read_type()
        cbm.CLRCHN()
        return true
    }

    ; Puts the listing's next entry in list_filename, list_filetype and list_blocks; false at the end.
    sub lf_next_entry() -> bool {
        return next_match(false)
    }

    ; Ends a listing.
    sub lf_end_list() {
        f_close()
    }

    private const ubyte NAMES_MARGIN = 20       ; room for any name of a Commodore drive

    ; Writes the names of the matching files, each ended by 0, and one more 0. Gives their number. It stops and sets the
    ; carry once the next name does not fit, or fewer than 20 bytes are left, so the buffer must be larger than that.
    sub list_filenames(str pattern_ptr, uword filenames_buffer @capacity(filenames_buf_size),
                       uword filenames_buf_size) -> ubyte {
        return list_names(pattern_ptr, filenames_buffer, filenames_buf_size, false)
    }

    private sub list_names(str pattern, uword buffer, uword room, bool ignores_case) -> ubyte {
        ubyte count = 0
        if room != 0
            @(buffer) = 0
        bool is_full = room <= NAMES_MARGIN
        if not is_full and lf_start_list(pattern) {
            while not is_full and next_match(ignores_case) {
                if list_filetype == "dir"
                    continue
                ubyte size = strings.length(list_filename) + 1
                is_full = size >= room or count == 255
                if is_full
                    break
                void strings.copy(list_filename, buffer)
                buffer += size
                @(buffer) = 0
                room -= size
                count++
                is_full = room < NAMES_MARGIN
            }
            f_close()
        }
        if is_full
            sys.set_carry()
        else
            sys.clear_carry()
        return count
    }

    private sub next_match(bool ignores_case) -> bool {
        while next_entry() {
            if list_pattern == 0
                return true
            if ignores_case {
                if strings.pattern_match_nocase(list_filename, list_pattern, true)
                    return true
            } else if strings.pattern_match(list_filename, list_pattern)
                return true
        }
        return false
    }
}
