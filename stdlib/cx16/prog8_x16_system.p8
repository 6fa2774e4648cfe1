; The X16's memory banks, and handy forms of its KERNAL's calls.
%option no_symbol_prefixing, ignore_unused

cx16 {
    %option merge

    private &ubyte ram_bank = 0
    private &ubyte rom_bank = 1
    private &ubyte editor_mode = $0372
    private &ubyte[256] program_arguments = $bf00       ; in RAM bank 0
    private const ubyte SYSTEM_CONTROLLER = $42         ; on the I2C bus

    ; Selects the RAM bank at $a000.
    asmsub rambank(ubyte bank @A) {
        ram_bank = bank
    }

    ; Selects the ROM bank at $c000.
    asmsub rombank(ubyte bank @A) {
        rom_bank = bank
    }

    ; The selected RAM bank.
    asmsub getrambank() -> ubyte @A {
        return ram_bank
    }

    ; The selected ROM bank.
    asmsub getrombank() -> ubyte @A {
        return rom_bank
    }

    ; Pushes the RAM bank's number and selects another; pair it with pop_rambank in the same sub.
    inline asmsub push_rambank(ubyte newbank @A) clobbers(Y) {
        %asm {{
            ldy  $00
            phy
            sta  $00
        }}
    }

    ; Selects the RAM bank that push_rambank pushed.
    inline asmsub pop_rambank() {
        %asm {{
            ply
            sty  $00
        }}
    }

    ; Pushes the ROM bank's number and selects another; pair it with pop_rombank in the same sub.
    inline asmsub push_rombank(ubyte newbank @A) clobbers(Y) {
        %asm {{
            ldy  $01
            phy
            sta  $01
        }}
    }

    ; Selects the ROM bank that push_rombank pushed.
    inline asmsub pop_rombank() {
        %asm {{
            ply
            sty  $01
        }}
    }

    ; The number of RAM banks, up to 256.
    asmsub numbanks() clobbers(X) -> uword @AY {
        ubyte banks
        void, banks = cbm.MEMTOP(0, true)
        return (banks - 1 as uword) + 1
    }

    ; The ROM's release number, or 0 for a custom build, and whether it is a prerelease.
    asmsub rom_version() clobbers(Y) -> ubyte @A, bool @Pc {
        ubyte selected = rom_bank
        rom_bank = 0
        ubyte version = @($ff80)
        rom_bank = selected
        if version == 255
            return 0, false
        if version >= 128
            return ~version + 1, true
        return version, false
    }

    ; The ROM bank of the text editor, or 255 if there is none.
    sub search_x16edit() -> ubyte {
        ubyte selected = rom_bank
        ubyte bank = 31
        do {
            rom_bank = bank
            if sys.memcmp($fff0, "x16edit", 7) == 0
                break
            bank--
        } until bank == 255
        rom_bank = selected
        return bank
    }

    ; Leaves bytes for the next program, which reads them with get_program_args.
    sub set_program_args(str args_ptr @holds(args_size), ubyte args_size) {
        ubyte selected = ram_bank
        ubyte index = 0
        do {
            ubyte value = if index < args_size then args_ptr[index] else 0
            ram_bank = 0
            program_arguments[index] = value
            ram_bank = selected
            index++
        } until index == 0
    }

    ; Copies the bytes that set_program_args left; unless `binary`, only up to the first zero.
    asmsub get_program_args(^^ubyte buffer @R0 @capacity(buf_size), ubyte buf_size @R1, bool binary @Pc) {
        ubyte selected = ram_bank
        ubyte index = 0
        while index != buf_size {
            ram_bank = 0
            ubyte value = program_arguments[index]
            ram_bank = selected
            buffer[index] = value
            if value == 0 and not binary
                break
            index++
        }
    }

    ; Resets the machine.
    sub reset_system() {
        sys.reset_system()
    }

    ; Switches the machine off.
    sub poweroff_system() {
        void i2c_write_byte(SYSTEM_CONTROLLER, 1, 0)
    }

    ; Switches the activity light.
    sub set_led_state(bool on) {
        void i2c_write_byte(SYSTEM_CONTROLLER, 5, if on then 255 else 0)
    }

    ; The same as sys.cpu_is_65816.
    alias cpu_is_65816 = sys.cpu_is_65816

    ; Selects a screen mode, numbered as for BASIC's SCREEN.
    asmsub set_screen_mode(ubyte mode @A) clobbers(A,X,Y) {
        void screen_mode(mode, false)
    }

    ; The screen mode, and its columns and rows.
    asmsub get_screen_mode() -> ubyte @A, ubyte @X, ubyte @Y {
        %asm {{
            sec
            jmp  cx16.screen_mode
        }}
    }

    ; The number of the character set, as screen_set_charset takes it.
    asmsub get_charset() -> ubyte @A {
        return editor_mode & 15
    }

    ; Like mouse_config, for the current screen size.
    asmsub mouse_config2(byte shape @A) clobbers(A,X,Y) {
        ubyte columns, rows
        void, columns, rows = get_screen_mode()
        mouse_config(shape, columns, rows)
    }

    ; The mouse's buttons, its position and the wheel's movement.
    asmsub mouse_pos() -> ubyte @A, uword @R0, uword @R1, byte @X {
        %asm {{
            ldx  #cx16.r0
            jmp  cx16.mouse_get
        }}
    }

    ; Whether a mouse is connected.
    sub mouse_present() -> bool {
        ubyte identity
        identity, void = i2c_read_byte(SYSTEM_CONTROLLER, $22)
        return identity != $fc
    }

    ; Which joysticks are connected: bit 0 is the keyboard's, bits 1 to 4 the controllers.
    sub joysticks_detect() -> ubyte {
        ubyte found = 0
        for number in 4 downto 0 {
            bool absent
            void, absent = joystick_get(number)
            found <<= 1
            if not absent
                found++
        }
        return found
    }

    ; The buttons of all joysticks together, 0 for pressed on any.
    sub joysticks_getall(bool also_keyboard_js) -> uword {
        uword all = $ffff
        for number in (not also_keyboard_js as ubyte) to 4 {
            uword buttons
            buttons, void = joystick_get(number)
            all &= buttons
        }
        return all
    }

    ; Sets the routine that sees each key during cbm.CHRIN.
    asmsub set_chrin_keyhandler(ubyte handlerbank @A, uword handler @XY) clobbers(A) {
        sys.irqsafe_set_irqd()
        ubyte selected = ram_bank
        ram_bank = 0
        edkeybk = handlerbank
        edkeyvec = handler
        ram_bank = selected
        sys.irqsafe_clear_irqd()
    }

    ; The bank and address of the routine that sees each key during cbm.CHRIN.
    asmsub get_chrin_keyhandler() -> ubyte @R0, uword @R1 {
        ubyte selected = ram_bank
        ram_bank = 0
        ubyte bank = edkeybk
        uword handler = edkeyvec
        ram_bank = selected
        return bank, handler
    }

    ; The logical file, device and secondary address of the last cbm.SETLFS.
    asmsub getlfs() -> ubyte @A, ubyte @X, ubyte @Y {
        %asm {{
            lda  #cx16.EXTAPI_getlfs
            jmp  cx16.extapi
        }}
    }

    ; Moves the mouse pointer.
    asmsub mouse_set_pos(uword xpos @R0, uword ypos @R1) clobbers(X) {
        %asm {{
            ldx  #cx16.r0
            lda  #cx16.EXTAPI_mouse_set_position
            jmp  cx16.extapi
        }}
    }

    ; Sets how far the pointer's sprite is from the mouse's position.
    asmsub mouse_set_sprite_offset(word xoffset @R0, word yoffset @R1) clobbers(A,X,Y) {
        %asm {{
            clc
            lda  #cx16.EXTAPI_mouse_sprite_offset
            jmp  cx16.extapi
        }}
    }

    ; How far the pointer's sprite is from the mouse's position.
    asmsub mouse_get_sprite_offset() clobbers(A,X,Y) -> word @R0, word @R1 {
        %asm {{
            sec
            lda  #cx16.EXTAPI_mouse_sprite_offset
            jmp  cx16.extapi
        }}
    }

    ; Sets the cursor's character in ISO mode.
    asmsub iso_cursor_char(ubyte character @X) clobbers(A,X,Y) {
        %asm {{
            clc
            lda  #cx16.EXTAPI_iso_cursor_char
            jmp  cx16.extapi
        }}
    }

    ; Sets the columns and rows that the screen editor uses.
    asmsub scnsiz(ubyte width @X, ubyte heigth @Y) clobbers(A,X,Y) {
        %asm {{
            lda  #cx16.EXTAPI_scnsiz
            jmp  cx16.extapi
        }}
    }

    ; Like memory_decompress, with a routine that returns each packed byte in A.
    asmsub memory_decompress_from_func(uword datafunction @R4, uword output @R1) clobbers(A,X,Y) -> uword @R1 {
        %asm {{
            lda  #cx16.EXTAPI_memory_decompress_from_func
            jmp  cx16.extapi
        }}
    }

    ; The ROM bank and address of the default palette.
    asmsub get_default_palette() -> ubyte @A, uword @XY {
        %asm {{
            sec
            lda  #cx16.EXTAPI_default_palette
            jmp  cx16.extapi
        }}
    }

    ; Loads the default palette.
    asmsub set_default_palette() {
        %asm {{
            clc
            lda  #cx16.EXTAPI_default_palette
            jmp  cx16.extapi
        }}
    }

    ; Whether the machine has a property, such as 0 for a 65816.
    asmsub has_machine_property(ubyte property @X) clobbers(A,X) -> bool @Pc {
        %asm {{
            lda  #cx16.EXTAPI_has_machine_property
            jmp  cx16.extapi
        }}
    }

    ; Takes the next key, or 0, even while the input is a file.
    asmsub kbdbuf_get() clobbers(X,Y) -> ubyte @A {
        %asm {{
            lda  #cx16.EXTAPI_kbdbuf_get
            jmp  cx16.extapi
        }}
    }

    ; Discards the keys that are waiting.
    asmsub kbdbuf_clear() clobbers(A) {
        %asm {{
            lda  #cx16.EXTAPI_kbdbuf_clear
            jmp  cx16.extapi
        }}
    }

    ; Starts or stops the cursor's blinking.
    asmsub blink_enable(bool enable @X) clobbers(A,X) {
        %asm {{
            txa
            eor  #1
            tax
            lda  #cx16.EXTAPI_blink_enable
            jmp  cx16.extapi
        }}
    }
}
