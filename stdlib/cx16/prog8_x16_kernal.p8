; The routines that the X16's KERNAL adds to Commodore's. The Programmer's Reference Guide describes them in full.
%option no_symbol_prefixing, ignore_unused

cx16 {
    %option merge

    &uword KEYHDL = $032e
    &ubyte stavec = $03b2
    &uword edkeyvec = $ac03
    &ubyte edkeybk = $ac05

    const ubyte EXTAPI_clear_status = 1
    const ubyte EXTAPI_getlfs = 2
    const ubyte EXTAPI_mouse_sprite_offset = 3
    const ubyte EXTAPI_joystick_ps2_keycodes = 4
    const ubyte EXTAPI_iso_cursor_char = 5
    const ubyte EXTAPI_ps2kbd_typematic = 6
    const ubyte EXTAPI_pfkey = 7
    const ubyte EXTAPI_ps2data_fetch = 8
    const ubyte EXTAPI_ps2data_raw = 9
    const ubyte EXTAPI_cursor_blink = 10
    const ubyte EXTAPI_led_update = 11
    const ubyte EXTAPI_mouse_set_position = 12
    const ubyte EXTAPI_scnsiz = 13
    const ubyte EXTAPI_kbd_leds = 14
    const ubyte EXTAPI_memory_decompress_from_func = 15
    const ubyte EXTAPI_default_palette = 16
    const ubyte EXTAPI_has_machine_property = 17
    const ubyte EXTAPI_kbdbuf_get = 18
    const ubyte EXTAPI_kbdbuf_clear = 19
    const ubyte EXTAPI_blink_enable = 20
    const ubyte EXTAPI16_test = 0
    const ubyte EXTAPI16_stack_push = 1
    const ubyte EXTAPI16_stack_pop = 2
    const ubyte EXTAPI16_stack_enter_kernal_stack = 3
    const ubyte EXTAPI16_stack_leave_kernal_stack = 4
    const ubyte EXTAPI16_xmacptr = 5
    const ubyte EXTAPI16_xmciout = 6
    const ubyte EXTAPI16_hbload = 7
    const ubyte EXTAPI16_get_last_far_bank = 8

    ; Calls the routine with one of the EXTAPI numbers.
    extsub $feab = extapi(ubyte callnumber @A) clobbers(A,X,Y)
    ; Calls into another bank; the address and the bank follow the JSR.
    extsub $ff6e = JSRFAR()
    ; Prints the string that follows the JSR.
    extsub $ff7d = PRIMM()
    ; Reads a byte of any bank, through a pointer in zero page.
    extsub $ff74 = fetch(ubyte zp_startaddr @A, ubyte bank @X, ubyte index @Y) clobbers(X) -> ubyte @A
    ; Writes a byte of any RAM bank, through the pointer in zero page that stavec names.
    extsub $ff77 = stash(ubyte data @A, ubyte bank @X, ubyte index @Y) clobbers(X)
    ; Starts BASIC, cold if the flag is true.
    extsub $ff47 = enter_basic(bool cold_or_warm @Pc) clobbers(A,X,Y)
    ; Starts the machine language monitor.
    extsub $fecc = monitor() clobbers(A,X,Y)
    ; 24 random bits.
    extsub $fecf = entropy_get() -> ubyte @A, ubyte @X, ubyte @Y
    ; The date and time; each word holds two fields, as for clock_set_date_time.
    extsub $ff50 = clock_get_date_time() clobbers(A,X,Y) -> uword @R0, uword @R1, uword @R2, uword @R3
    ; Sets the clock. The first field of each name is the low byte; years count from 1900.
    extsub $ff4d = clock_set_date_time(uword yearmonth @R0, uword dayhours @R1, uword minsecs @R2,
            uword jiffiesweekday @R3) clobbers(A,X,Y)

    ; Like cbm.SAVE, without the two address bytes.
    extsub $feba = BSAVE(ubyte zp_startaddr @A, uword endaddr @XY) clobbers(X,Y) -> bool @Pc, ubyte @A
    ; Closes all files on a device.
    extsub $ff4a = CLOSE_ALL(ubyte device @A) clobbers(A,X,Y)
    ; Finds an open file by its logical number.
    extsub $ff59 = LKUPLA(ubyte la @A) clobbers(A,X,Y)
    ; Finds an open file by its secondary address.
    extsub $ff5c = LKUPSA(ubyte sa @Y) clobbers(A,X,Y)
    ; Reads up to `length` bytes, or 512 for 0; gives whether the device cannot do that, and the count.
    extsub $ff44 = MACPTR(ubyte length @A, uword buffer @XY, bool dontAdvance @Pc) clobbers(A) -> bool @Pc, uword @XY
    ; Writes up to `length` bytes, or 256 for 0; gives whether the device cannot do that, and the count.
    extsub $feb1 = MCIOUT(ubyte length @A, uword buffer @XY, bool dontAdvance @Pc) clobbers(A) -> bool @Pc, uword @XY
    ; Reads a register of an I2C device; gives the value and an error flag.
    extsub $fec6 = i2c_read_byte(ubyte device @X, ubyte offset @Y) clobbers(X,Y) -> ubyte @A, bool @Pc
    ; Writes a register of an I2C device; true if that fails.
    extsub $fec9 = i2c_write_byte(ubyte device @X, ubyte offset @Y, ubyte data @A) clobbers(A,X,Y) -> bool @Pc
    ; Reads many bytes from an I2C device; true if that fails.
    extsub $feb4 = i2c_batch_read(ubyte device @X, uword buffer @R0, uword length @R1,
            bool advance @Pc) clobbers(A,Y) -> bool @Pc
    ; Writes many bytes to an I2C device; true if that fails.
    extsub $feb7 = i2c_batch_write(ubyte device @X, uword buffer @R0, uword length @R1,
            bool advance @Pc) clobbers(A,Y) -> bool @Pc

    ; Fills memory; an address in the I/O page does not advance.
    extsub $fee4 = memory_fill(uword address @R0 @holds(num_bytes), uword num_bytes @R1, ubyte value @A) clobbers(A,X,Y)
    ; Copies memory, which may overlap; an address in the I/O page does not advance.
    extsub $fee7 = memory_copy(uword source @R0 @holds(num_bytes), uword target @R1 @holds(num_bytes),
                               uword num_bytes @R2) clobbers(A,X,Y)
    ; The CRC-16 of an area.
    extsub $feea = memory_crc(uword address @R0 @holds(num_bytes), uword num_bytes @R1) clobbers(A,X,Y) -> uword @R2
    ; Unpacks raw LZSA2 data and gives the address after the output.
    extsub $feed = memory_decompress(uword input @R0, uword output @R1) clobbers(A,X,Y) -> uword @R1

    ; The next key, left in the buffer, and the number of keys there.
    extsub $febd = kbdbuf_peek() -> ubyte @A, ubyte @X
    ; Adds a key to the keyboard buffer.
    extsub $fec3 = kbdbuf_put(ubyte key @A) clobbers(X)
    ; The modifier keys that are down, one to a bit.
    extsub $fec0 = kbdbuf_get_modifiers() -> ubyte @A
    ; Reads the name of the keyboard layout if `read`, or else selects one; true if that fails.
    extsub $fed2 = keymap(uword identifier @XY, bool read @Pc) -> bool @Pc
    ; Polls the joysticks, as the system's interrupt handler does.
    extsub $ff53 = joystick_scan() clobbers(A,X,Y)
    ; A joystick's buttons, 0 for pressed, and whether it is absent. Number 0 is the keyboard.
    extsub $ff56 = joystick_get(ubyte joynr @A) -> uword @AX, bool @Y
    ; Shows (1), hides (-1) or disables (0) the mouse, on a screen measured in units of 8 pixels.
    extsub $ff68 = mouse_config(byte shape @A, ubyte resX @X, ubyte resY @Y) clobbers(A,X,Y)
    ; Polls the mouse, as the system's interrupt handler does.
    extsub $ff71 = mouse_scan() clobbers(A,X,Y)
    ; Puts the position in four bytes of zero page, and gives the buttons and the wheel's movement.
    extsub $ff6b = mouse_get(ubyte zdataptr @X) -> ubyte @A, byte @X

    ; Reads the mode, columns and rows if `getCurrent`, or else sets the mode; the flag is an error.
    extsub $ff5f = screen_mode(ubyte mode @A, bool getCurrent @Pc) -> ubyte @A, ubyte @X, ubyte @Y, bool @Pc
    ; Loads one of the ROM's character sets, or for 0 the one at `charsetptr`.
    extsub $ff62 = screen_set_charset(ubyte charset @A, uword charsetptr @XY) clobbers(A,X,Y)
    ; Gives a sprite its image; true if that fails.
    extsub $fef0 = sprite_set_image(uword pixels @R0, uword mask @R1, ubyte bpp @R2, ubyte number @A, ubyte width @X,
            ubyte height @Y, bool apply_mask @Pc) clobbers(A,X,Y) -> bool @Pc
    ; Moves a sprite; a negative x hides it.
    extsub $fef3 = sprite_set_position(uword x @R0, uword y @R1, ubyte number @A) clobbers(A,X,Y)

    ; Turns on the bitmap of 320 by 240 pixels.
    extsub $fef6 = FB_init() clobbers(A,X,Y)
    ; The bitmap's color depth, width and height.
    extsub $fef9 = FB_get_info() clobbers(X,Y) -> byte @A, uword @R0, uword @R1
    ; Sets colors from consecutive words.
    extsub $fefc = FB_set_palette(uword ptr @R0 @holds(colorcount * 2), ubyte index @A,
                                  ubyte colorcount @X) clobbers(A,X,Y)
    ; Moves the pixel cursor.
    extsub $feff = FB_cursor_position(uword x @R0, uword y @R1) clobbers(A,X,Y)
    ; Moves the pixel cursor to the next line.
    extsub $ff02 = FB_cursor_next_line(uword x @R0) clobbers(A,X,Y)
    ; Reads the pixel at the cursor, which advances.
    extsub $ff05 = FB_get_pixel() clobbers(X,Y) -> ubyte @A
    ; Reads pixels from the cursor on.
    extsub $ff08 = FB_get_pixels(uword ptr @R0 @holds(count), uword count @R1) clobbers(A,X,Y)
    ; Writes the pixel at the cursor, which advances.
    extsub $ff0b = FB_set_pixel(ubyte color @A) clobbers(A,X,Y)
    ; Writes pixels from the cursor on.
    extsub $ff0e = FB_set_pixels(uword ptr @R0 @holds(count), uword count @R1) clobbers(A,X,Y)
    ; Colors those of eight pixels whose bits are set.
    extsub $ff11 = FB_set_8_pixels(ubyte pattern @A, ubyte color @X) clobbers(A,X,Y)
    ; Gives those of eight pixels that are in the mask one of two colors.
    extsub $ff14 = FB_set_8_pixels_opaque(ubyte pattern @R0, ubyte mask @A, ubyte color1 @X,
            ubyte color2 @Y) clobbers(A,X,Y)
    ; Colors pixels that are `pstep` apart.
    extsub $ff17 = FB_fill_pixels(uword count @R0, uword pstep @R1, ubyte color @A) clobbers(A,X,Y)
    ; Passes pixels through a routine.
    extsub $ff1a = FB_filter_pixels(uword ptr @R0, uword count @R1) clobbers(A,X,Y)
    ; Copies a run of pixels.
    extsub $ff1d = FB_move_pixels(uword sx @R0, uword sy @R1, uword tx @R2, uword ty @R3,
            uword count @R4) clobbers(A,X,Y)

    ; Starts graphics with a driver, or with the built-in one for 0.
    extsub $ff20 = GRAPH_init(uword vectors @R0) clobbers(A,X,Y)
    ; Fills the window with the background color.
    extsub $ff23 = GRAPH_clear() clobbers(A,X,Y)
    ; Limits drawing to a rectangle.
    extsub $ff26 = GRAPH_set_window(uword x @R0, uword y @R1, uword width @R2, uword height @R3) clobbers(A,X,Y)
    ; Sets the three drawing colors.
    extsub $ff29 = GRAPH_set_colors(ubyte stroke @A, ubyte fill @X, ubyte background @Y) clobbers(A,X,Y)
    ; Draws a line.
    extsub $ff2c = GRAPH_draw_line(uword x1 @R0, uword y1 @R1, uword x2 @R2, uword y2 @R3) clobbers(A,X,Y)
    ; Draws a rectangle.
    extsub $ff2f = GRAPH_draw_rect(uword x @R0, uword y @R1, uword width @R2, uword height @R3,
            uword cornerradius @R4, bool fill @Pc) clobbers(A,X,Y)
    ; Copies a rectangle.
    extsub $ff32 = GRAPH_move_rect(uword sx @R0, uword sy @R1, uword tx @R2, uword ty @R3, uword width @R4,
            uword height @R5) clobbers(A,X,Y)
    ; Draws the oval that fits a rectangle.
    extsub $ff35 = GRAPH_draw_oval(uword x @R0, uword y @R1, uword width @R2, uword height @R3,
            bool fill @Pc) clobbers(A,X,Y)
    ; Draws pixels from memory.
    extsub $ff38 = GRAPH_draw_image(uword x @R0, uword y @R1, uword ptr @R2, uword width @R3,
            uword height @R4) clobbers(A,X,Y)
    ; Selects a GEOS font, or the system's for 0.
    extsub $ff3b = GRAPH_set_font(uword fontptr @R0) clobbers(A,X,Y)
    ; Measures a character.
    extsub $ff3e = GRAPH_get_char_size(ubyte baseline @A, ubyte width @X, ubyte height_or_style @Y,
            bool is_control @Pc) clobbers(A,X,Y)
    ; Draws a character and leaves the next position in r0 and r1.
    extsub $ff41 = GRAPH_put_char(uword x @R0, uword y @R1, ubyte character @A) clobbers(A,X,Y)
    ; Draws a character at the position in r0 and r1.
    extsub $ff41 = GRAPH_put_next_char(ubyte character @A) clobbers(A,X,Y)

    ; Opens a text console on the bitmap.
    extsub $fedb = console_init(uword x @R0, uword y @R1, uword width @R2, uword height @R3) clobbers(A,X,Y)
    ; Prints on the console, breaking lines between words if `wrapping`.
    extsub $fede = console_put_char(ubyte character @A, bool wrapping @Pc) clobbers(A,X,Y)
    ; Puts an image in the console's text.
    extsub $fed8 = console_put_image(uword ptr @R0, uword width @R1, uword height @R2) clobbers(A,X,Y)
    ; Reads a character of a line typed on the console.
    extsub $fee1 = console_get_char() clobbers(X,Y) -> ubyte @A
    ; Sets what the console shows when it pauses after a full page.
    extsub $fed5 = console_set_paging_message(uword msgptr @R0) clobbers(A,X,Y)

    ; Starts the editor. All four entries need the ROM bank that search_x16edit finds.
    extsub $c000 = x16edit_default() clobbers(A,X,Y)
    ; Starts the editor on a file.
    extsub $c003 = x16edit_loadfile(ubyte firstbank @X, ubyte lastbank @Y, str filename @R0,
            ubyte filenameLength @R1) clobbers(A,X,Y)
    ; Starts the editor on a file, with settings.
    extsub $c006 = x16edit_loadfile_options(ubyte firstbank @X, ubyte lastbank @Y, str filename @R0,
            uword filenameLengthAndOptions @R1, uword tabstopAndWordwrap @R2, uword disknumberAndColors @R3,
            uword headerAndStatusColors @R4) clobbers(A,X,Y)
    ; Starts the editor on a line of a file, with settings.
    extsub $c009 = x16edit_loadfile_options2(ubyte firstbank @X, ubyte lastbank @Y, str filename @R0,
            uword filenameLengthAndOptions @R1, uword tabstopAndWordwrap @R2, uword disknumberAndColors @R3,
            uword headerAndStatusColors @R4, uword linenumberLM @R5, ubyte linenumberH @R6) clobbers(A,X,Y)
}
