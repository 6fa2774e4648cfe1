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
    inline asmsub rambank(ubyte bank @A) {
        %asm {{
            sta  cx16.ram_bank
        }}
    }

    ; Selects the ROM bank at $c000.
    inline asmsub rombank(ubyte bank @A) {
        %asm {{
            sta  cx16.rom_bank
        }}
    }

    ; The selected RAM bank.
    inline asmsub getrambank() -> ubyte @A {
        %asm {{
            lda  cx16.ram_bank
        }}
    }

    ; The selected ROM bank.
    inline asmsub getrombank() -> ubyte @A {
        %asm {{
            lda  cx16.rom_bank
        }}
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
            pla
            sta  $00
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
            pla
            sta  $01
        }}
    }

    ; The number of RAM banks, up to 256.
    asmsub numbanks() clobbers(X) -> uword @AY {
        %asm {{
            sec
            jsr  cbm.MEMTOP
            ldy  #1
            tax                     ; 0 stands for 256
            beq  +
            dey
+           rts
        }}
    }

    ; The ROM's release number, and whether it is a prerelease. A custom build counts as prerelease 1.
    asmsub rom_version() clobbers(Y) -> ubyte @A, bool @Pc {
        ubyte selected = rom_bank
        rom_bank = 0
        ubyte version = @($ff80)
        rom_bank = selected
        if version >= 128
            return ~version + 1, true
        return version, false
    }

    ; The ROM bank of the text editor, or 255 if there is none.
    sub search_x16edit() -> ubyte {
        str name = "x16edit"
        &ubyte[7] signature = $fff0
        ubyte selected = rom_bank
        ubyte bank = 31
        sys.irqsafe_set_irqd()
        do {
            rom_bank = bank
            ubyte matched = 0
            while matched != len(name) and signature[matched] == name[matched]
                matched++
            if matched == len(name)
                break
            bank--
        } until bank == 255
        rom_bank = selected
        sys.irqsafe_clear_irqd()
        return bank
    }

    ; Leaves bytes and a zero for the next program, which reads them with get_program_args.
    sub set_program_args(str args_ptr @holds(args_size), ubyte args_size) {
        copy_arguments((args_ptr as uword) - 1, args_size)
    }

    private asmsub copy_arguments(uword before_source @AX, ubyte size @Y) clobbers(A,X,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_W1
            stx  P8ZP_SCRATCH_W1+1
            ldx  $00                ; the source may lie in this bank
            lda  #0
            stz  $00
            sta  cx16.program_arguments,y
            stx  $00
            tya
            beq  +
-           lda  (P8ZP_SCRATCH_W1),y
            stz  $00
            sta  cx16.program_arguments-1,y
            stx  $00
            dey
            bne  -
+           rts
        }}
    }

    ; Copies the bytes that set_program_args left; unless `binary`, only up to the first zero.
    asmsub get_program_args(^^ubyte buffer @R0 @capacity(buf_size), ubyte buf_size @R1, bool binary @Pc) {
        %asm {{
            ror  P8ZP_SCRATCH_B1
            ldx  $00                ; the buffer may lie in this bank
            ldy  #0
            lda  cx16.r1L
            beq  _done
_next       stz  $00
            lda  cx16.program_arguments,y
            stx  $00
            sta  (cx16.r0),y
            beq  _zero
_more       iny
            cpy  cx16.r1L
            bne  _next
_done       rts
_zero       bit  P8ZP_SCRATCH_B1
            bmi  _more
            rts
        }}
    }

    ; Resets the machine.
    sub reset_system() {
        sys.reset_system()
    }

    ; Switches the machine off.
    sub poweroff_system() {
        repeat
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

    ; The kind of character set: 1 for ISO, 2 for capitals and graphics, 3 for small letters, and 0 if it is not known.
    asmsub get_charset() -> ubyte @A {
        const ubyte ISO = $40
        ubyte mode = editor_mode
        if mode == 0
            return 0
        return if mode & ISO != 0 then 1 else mode & 1 | 2
    }

    ; Like mouse_config, for the current screen size.
    asmsub mouse_config2(byte shape @A) clobbers(A,X,Y) {
        %asm {{
            pha
            sec
            jsr  cx16.screen_mode
            pla
            jmp  cx16.mouse_config
        }}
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
        bool failed
        identity, failed = i2c_read_byte(SYSTEM_CONTROLLER, $22)
        return not failed and identity != $fc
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

    ; The buttons of all joysticks together, 1 for pressed on any.
    sub joysticks_getall(bool also_keyboard_js) -> uword {
        uword all = $ffff
        for number in (not also_keyboard_js as ubyte) to 4 {
            uword buttons
            buttons, void = joystick_get(number)
            all &= buttons
        }
        return ~all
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
