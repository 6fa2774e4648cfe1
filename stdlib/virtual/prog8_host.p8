; The virtual machine's host services. The numbers are part of the bytecode format (vm/format/services.inc).
; Texts are zero-terminated ISO 8859-15, and the host converts them to and from UTF-8.

prog8_host {
    %option no_symbol_prefixing, ignore_unused

    extsub 0 = exit(ubyte status)
    extsub 1 = put_char(ubyte character)
    extsub 2 = put_text(pointer text)
    ; Gives the next character of standard input, or -1 at its end.
    extsub 3 = get_char() -> word
    extsub 4 = put_error_char(ubyte character)
    ; Ends this many frames of 1/60 second.
    extsub 5 = wait_frames(uword count)
    extsub 6 = frames() -> long
    ; The two ranges may overlap.
    extsub 7 = copy(pointer source, pointer target, long count)
    extsub 8 = fill(pointer target, long count, ubyte value)

    extsub 10 = sin(float angle) -> float
    extsub 11 = cos(float angle) -> float
    extsub 12 = tan(float angle) -> float
    extsub 13 = atan(float value) -> float
    extsub 14 = atan2(float y, float x) -> float
    extsub 15 = ln(float value) -> float
    extsub 16 = log2(float value) -> float
    extsub 17 = pow(float value, float power) -> float
    extsub 18 = square_root(float value) -> float
    extsub 19 = floor(float value) -> float
    extsub 20 = ceil(float value) -> float
    ; Halves go to the even neighbour.
    extsub 21 = round(float value) -> float
    ; Writes the shortest text that reads back as the value: at most 24 characters and a zero.
    extsub 22 = format_float(float value, pointer buffer)
    extsub 23 = parse_float(pointer text) -> float

    ; Files lie inside the machine's folder. There are 4 handles. Mode 0 reads, 1 writes anew, 2 appends.
    extsub 30 = file_open(ubyte handle, pointer name, ubyte mode) -> bool
    extsub 31 = file_close(ubyte handle)
    ; Both give the number of bytes moved.
    extsub 32 = file_read(ubyte handle, pointer buffer, long count) -> long
    extsub 33 = file_write(ubyte handle, pointer buffer, long count) -> long
    extsub 34 = file_seek(ubyte handle, long position) -> bool
    ; Gives the position and the size.
    extsub 35 = file_tell(ubyte handle) -> long, long
    ; Removes a file or an empty folder.
    extsub 36 = file_delete(pointer name) -> bool
    extsub 37 = file_rename(pointer old_name, pointer new_name) -> bool
    extsub 38 = make_folder(pointer name) -> bool
    extsub 39 = change_folder(pointer name) -> bool
    ; Writes the current folder's path, cut to fit 256 bytes.
    extsub 40 = current_folder(pointer buffer)
    ; Writes the name of an entry of the current folder, in sorted order, into 256 bytes.
    ; Gives its kind (0 past the last, 1 file, 2 folder) and its size.
    extsub 41 = folder_entry(uword number, pointer buffer) -> ubyte, long

    ; The frame buffer has 256 shades of grey. Mode 0 is 320 x 240, and mode 1 is 640 x 480.
    extsub 50 = gfx_enable(ubyte mode)
    extsub 51 = gfx_clear(ubyte color)
    extsub 52 = gfx_plot(uword x, uword y, ubyte color)
    extsub 53 = gfx_pixel(uword x, uword y) -> ubyte

    ; Each of 256 tasks has its own stacks, and the program starts as task 0. A new task begins at the sub `entry`
    ; when it is first switched to, and that sub must not return.
    extsub 60 = task_create(ubyte task, pointer entry)
    extsub 61 = task_switch(ubyte task)
    ; Gives the number of calls in progress.
    extsub 62 = call_depth() -> uword
}
