; The part of `diskio` that needs only Commodore's DOS and the KERNAL's channels: opening, closing, commands and the
; drive's status. Choosing a channel clears the KERNAL's I/O status. Each routine leaves the keyboard and the screen as
; input and output, unless it says otherwise.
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
    private const bool ON_X16 = sys.target == 16

    ; Where the KERNAL counts its open files; 0 where it keeps that to itself.
    private const uword OPEN_FILE_COUNT = if sys.target == 64 or sys.target == 128 then $98 else if sys.target == 32 then $ae else 0

    ubyte @shared drivenumber = 8
    str list_filename = "\x00" * LONGEST_NAME
    bool iteration_in_progress              ; a file or a listing is open for reading
    bool write_iteration_in_progress

    ; ---- Channels

    private sub set_name(str name) {
        cbm.SETNAM(strings.length(name), name)
    }

    ; Opens what cbm.SETNAM has named. With no name it does not call the drive, and so cannot tell whether there is one.
    private sub open(ubyte channel, ubyte secondary) -> bool {
        cbm.SETLFS(channel, drivenumber, secondary)
        bool failed
        failed, void = cbm.OPEN()
        if not failed
            return true
        close(channel)
        return false
    }

    ; Opens a file as PROBE_CHANNEL and makes it the input.
    private sub open_probe(str name) -> bool {
        set_name(name)
        if @(name) == 0 or not open(PROBE_CHANNEL, PROBE_CHANNEL)
            return false
        void cbm.CHKIN(PROBE_CHANNEL)
        return true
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

    ; Closes the file that f_open opened.
    sub f_close() {
        if iteration_in_progress {
            iteration_in_progress = false
            close(READ_IO_CHANNEL)
        }
    }

    ; Closes the file that f_open_w opened.
    sub f_close_w() {
        if write_iteration_in_progress {
            write_iteration_in_progress = false
            close(WRITE_IO_CHANNEL)
        }
    }

    ; Reads up to CR, LF or a zero, at most 255 characters, and ends them with 0. Gives their number and the I/O status.
    asmsub f_readline(^^ubyte bufptr @AY) clobbers(X) -> ubyte @Y, ubyte @A {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            sty  P8ZP_SCRATCH_W1+1
            ldy  #0
            lda  #diskio.STATUS_EOF
            ldx  diskio.iteration_in_progress
            beq  _end
            ldx  #diskio.READ_IO_CHANNEL
            jsr  cbm.CHKIN
            ldy  #0
_next       jsr  cbm.CHRIN
            sta  (P8ZP_SCRATCH_W1),y
            tax
            beq  +
            cmp  #13
            beq  +
            cmp  #10
            beq  +
            iny
            cpy  #255
            bne  _next
+           jsr  cbm.READST
_end        pha
            lda  #0
            sta  (P8ZP_SCRATCH_W1),y
            tya
            pha
            jsr  cbm.CLRCHN
            pla
            tay
            pla
            rts
        }}
    }

    ; The address in a file's first two bytes, or 0 if it cannot be read or holds no more.
    sub get_loadaddress(str filename) -> uword {
        if not open_probe(filename)
            return 0
        uword address = read_word()
        if cbm.READST() != 0
            address = 0
        close(PROBE_CHANNEL)
        return address
    }

    ; ---- Commands

    ; A command or a name that is put together from parts. One that fills it has been cut short, and is not sent.
    private const ubyte TOO_LONG = 255
    private ubyte[TOO_LONG + 1] @dirty request
    private ubyte @dirty request_length

    private sub begin_request(str text) {
        request_length = 0
        extend_request(text)
    }

    private sub extend_request(str text) {
        ubyte end = request_length
        ubyte index = 0
        while end != TOO_LONG {
            ubyte character = text[index]
            request[end] = character
            if character == 0
                break
            index++
            end++
        }
        request_length = end
    }

    private sub open_request(ubyte channel) -> bool {
        if request_length == TOO_LONG
            return false
        cbm.SETNAM(request_length, request)
        return open(channel, channel)
    }

    private sub send_request(str last_part) {
        extend_request(last_part)
        if open_request(COMMAND_CHANNEL)
            close_commands()
    }

    ; Sends a command to the drive.
    sub send_command(str commandptr) {
        set_name(commandptr)
        if open(COMMAND_CHANNEL, COMMAND_CHANNEL)
            close_commands()
    }

    ; Deletes a file.
    sub delete(str filenameptr) {
        begin_request("s:")
        send_request(filenameptr)
    }

    ; Renames a file.
    sub rename(str oldfileptr, str newfileptr) {
        begin_request("r:")
        extend_request(newfileptr)
        extend_request("=")
        send_request(oldfileptr)
    }

    ; ---- The status

    ; Opens the command channel as the input. Commodore's CHKIN waits for ever for a drive that is missing, so there the
    ; drive must listen first.
    private sub begin_status() -> bool {
        cbm.SETNAM(0, 0)
        if not open(COMMAND_CHANNEL, COMMAND_CHANNEL)
            return false
        if not ON_X16 {
            cbm.CHKOUT(COMMAND_CHANNEL)
            if cbm.READST() >= $80 {
                close_commands()
                return false
            }
            cbm.CLRCHN()
        }
        if not cbm.CHKIN(COMMAND_CHANNEL)
            return true
        close_commands()
        return false
    }

    ; The drive's status message, which reading clears. It is kept in list_filename.
    sub status() -> str {
        if not begin_status()
            return "io error"
        ubyte length = 0
        do {
            ubyte character = cbm.CHRIN()
            if character == 13 or character == 10
                break
            list_filename[length] = character
            length++
        } until length == LONGEST_NAME
        list_filename[length] = 0
        close_commands()
        return list_filename
    }

    ; The number of the drive's status message, which reading clears; 255 if the drive does not answer.
    sub status_code() -> ubyte {
        if not begin_status()
            return 255
        ubyte code = (cbm.CHRIN() & 15) * 10
        code += cbm.CHRIN() & 15
        while cbm.READST() == 0
            void cbm.CHRIN()
        close_commands()
        return code
    }
}
