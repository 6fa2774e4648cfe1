; Text on the screen and from the keyboard.
%option no_symbol_prefixing, ignore_unused
%import prog8_cursor

txt {
    const ubyte DEFAULT_WIDTH = 80
    const ubyte DEFAULT_HEIGHT = 60
    const long VERA_TEXTMATRIX = $1b000

    ubyte[16] color_to_charcode = [$90, $05, $1c, $9f, $9c, $1e, $1f, $9e, $81, $95, $96, $97, $98, $99, $9a, $9b]

    private const ubyte FIRST_ROW = $b0     ; each row has a page of its own, with a character and a color to a column

    ; The number of columns.
    asmsub width() clobbers(X,Y) -> ubyte @A {
        ubyte columns
        columns, void = cbm.SCREEN()
        return columns
    }

    ; The number of rows.
    asmsub height() clobbers(X,Y) -> ubyte @A {
        ubyte rows
        void, rows = cbm.SCREEN()
        return rows
    }

    ; The number of columns and of rows.
    extsub $ffed = size() clobbers(A) -> ubyte @X, ubyte @Y

    ; Sets the color of text printed from now on.
    sub color(ubyte txtcol) {
        chrout(color_to_charcode[txtcol & 15])
    }

    ; Sets the color and the background of text printed from now on.
    sub color2(ubyte txtcol, ubyte bgcol) {
        color(bgcol)
        chrout(1)
        color(txtcol)
    }

    ; Gives characters 256 colors and no background, or 16 of each.
    sub t256c(bool enable) {
        if enable
            cx16.VERA_L1_CONFIG |= 8
        else
            cx16.VERA_L1_CONFIG &= $f7
    }

    ; Sounds the bell.
    sub bell() {
        chrout(7)
    }

    ; Selects the character set with small letters.
    sub lowercase() {
        chrout($0e)
    }

    ; Selects the character set with capitals and graphics.
    sub uppercase() {
        chrout($8e)
    }

    ; Selects ISO 8859-15 text, and clears the screen.
    sub iso() {
        chrout($0f)
    }

    ; Selects PETSCII text, and clears the screen.
    sub iso_off() {
        chrout($8f)
    }

    ; Selects the IBM PC's characters.
    sub cp437() {
        iso()
        cx16.screen_set_charset(7, 0)
        cx16.iso_cursor_char(iso:'_')
    }

    ; Selects ISO 8859-5, Cyrillic.
    sub iso5() {
        iso()
        cx16.screen_set_charset(8, 0)
    }

    ; Selects ISO 8859-16, Eastern European.
    sub iso16() {
        iso()
        cx16.screen_set_charset(10, 0)
    }

    ; Selects katakana.
    sub kata() {
        iso()
        cx16.screen_set_charset(12, 0)
    }

    ; Prints a character's glyph, even if it is a control code.
    asmsub chrout_lit(ubyte character @A) {
        chrout($80)
        chrout(character)
    }

    ; Prints the glyphs of a string, control codes included.
    asmsub print_lit(str text @AY) clobbers(A,Y) {
        while @(text) != 0 {
            chrout_lit(@(text))
            text++
        }
    }

    ; The routines for one cell each set the address themselves, since a shared sub would make them a quarter slower.

    ; Puts a screen code at a position.
    asmsub setchr(ubyte col @X, ubyte row @Y, ubyte character @A) clobbers(A) {
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR_L = col * 2
        cx16.VERA_ADDR_M = FIRST_ROW + row
        cx16.VERA_ADDR_H = 1
        cx16.VERA_DATA0 = character
    }

    ; The screen code at a position.
    asmsub getchr(ubyte col @A, ubyte row @Y) -> ubyte @A {
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR_L = col * 2
        cx16.VERA_ADDR_M = FIRST_ROW + row
        cx16.VERA_ADDR_H = 1
        return cx16.VERA_DATA0
    }

    ; Sets the colors at a position; the background is the upper four bits.
    asmsub setclr(ubyte col @X, ubyte row @Y, ubyte color @A) clobbers(A) {
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR_L = col * 2 + 1
        cx16.VERA_ADDR_M = FIRST_ROW + row
        cx16.VERA_ADDR_H = 1
        cx16.VERA_DATA0 = color
    }

    ; The colors at a position; the background is the upper four bits.
    asmsub getclr(ubyte col @A, ubyte row @Y) -> ubyte @A {
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR_L = col * 2 + 1
        cx16.VERA_ADDR_M = FIRST_ROW + row
        cx16.VERA_ADDR_H = 1
        return cx16.VERA_DATA0
    }

    ; Puts a screen code and a color at a position, on the background that is there.
    sub setcc(ubyte col, ubyte row, ubyte character, ubyte charcolor) {
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR_L = col * 2
        cx16.VERA_ADDR_M = FIRST_ROW + row
        cx16.VERA_ADDR_H = 1
        cx16.VERA_DATA0 = character
        cx16.VERA_ADDR_L++
        cx16.VERA_DATA0 = cx16.VERA_DATA0 & $f0 | charcolor & 15
    }

    ; Puts a screen code and both colors at a position.
    sub setcc2(ubyte col, ubyte row, ubyte character, ubyte colors) {
        cx16.VERA_CTRL = 0
        cx16.VERA_ADDR_L = col * 2
        cx16.VERA_ADDR_M = FIRST_ROW + row
        cx16.VERA_ADDR_H = prog8_vera.STEP_1 | 1
        cx16.VERA_DATA0 = character
        cx16.VERA_DATA0 = colors
    }

    ; Fills the screen with a screen code, leaving the colors.
    asmsub clear_screenchars(ubyte character @A) clobbers(X,Y) {
        fill_plane(0, character)
    }

    ; Gives every character the same colors.
    asmsub clear_screencolors(ubyte color @A) clobbers(X,Y) {
        fill_plane(1, color)
    }

    ; Fills the screen with a screen code and colors.
    asmsub fill_screen(ubyte character @A, ubyte color @Y) clobbers(A,X) {
        %asm {{
            pha
            phy
            jsr  cbm.SCREEN
            sty  P8ZP_SCRATCH_B1
            stz  cx16.VERA_CTRL
            lda  #prog8_vera.STEP_1 | 1
            sta  cx16.VERA_ADDR_H
            lda  #txt.FIRST_ROW
            sta  cx16.VERA_ADDR_M
            dex
            txa
            ora  #3
            inc  a
            asl  a                  ; a row is done when the port's own address has come to this
            ply
            plx
_row        stz  cx16.VERA_ADDR_L
_cells      .rept 4
            stx  cx16.VERA_DATA0
            sty  cx16.VERA_DATA0
            .endrept
            cmp  cx16.VERA_ADDR_L
            bne  _cells
            inc  cx16.VERA_ADDR_M
            dec  P8ZP_SCRATCH_B1
            bne  _row
            stz  cx16.VERA_ADDR_L
            rts
        }}
    }

    ; Sets every second byte of the screen, from the bottom row up and four columns at a time.
    private asmsub fill_plane(ubyte offset @X, ubyte value @A) clobbers(A,X,Y) {
        %asm {{
            pha
            stx  P8ZP_SCRATCH_B1
            jsr  cbm.SCREEN
            dex
            txa
            lsr  a
            lsr  a
            sta  P8ZP_SCRATCH_REG
            stz  cx16.VERA_CTRL
            lda  #prog8_vera.STEP_2 | 1
            sta  cx16.VERA_ADDR_H
            tya
            clc
            adc  #txt.FIRST_ROW - 1
            tay
            pla
_row        sty  cx16.VERA_ADDR_M
            ldx  P8ZP_SCRATCH_B1
            stx  cx16.VERA_ADDR_L
            ldx  P8ZP_SCRATCH_REG
-           sta  cx16.VERA_DATA0
            sta  cx16.VERA_DATA0
            sta  cx16.VERA_DATA0
            sta  cx16.VERA_DATA0
            dex
            bpl  -
            dey
            cpy  #txt.FIRST_ROW
            bcs  _row
            rts
        }}
    }

    ; Moves the text one column left; the last column stays as it was.
    asmsub scroll_left() clobbers(A,X,Y) {
        ubyte columns, rows = size()
        for line in FIRST_ROW to FIRST_ROW - 1 + rows
            copy_cells(prog8_vera.STEP_1 | 1, mkword(line, 2), mkword(line, 0), columns - 1)
    }

    ; Moves the text one column right; the first column stays as it was.
    asmsub scroll_right() clobbers(A,X,Y) {
        const ubyte DOWNWARDS = prog8_vera.STEP_1 | prog8_vera.BACKWARDS | 1
        ubyte columns, rows = size()
        for line in FIRST_ROW to FIRST_ROW - 1 + rows
            copy_cells(DOWNWARDS, mkword(line, columns * 2 - 3), mkword(line, columns * 2 - 1), columns - 1)
    }

    ; Moves the text one row up; the last row stays as it was.
    asmsub scroll_up() clobbers(A,X,Y) {
        ubyte columns, rows = size()
        for line in FIRST_ROW to FIRST_ROW - 2 + rows
            copy_cells(prog8_vera.STEP_1 | 1, mkword(line + 1, 0), mkword(line, 0), columns)
    }

    ; Moves the text one row down; the first row stays as it was.
    asmsub scroll_down() clobbers(A,X,Y) {
        ubyte columns, rows = size()
        for line in FIRST_ROW - 2 + rows downto FIRST_ROW
            copy_cells(prog8_vera.STEP_1 | 1, mkword(line, 0), mkword(line + 1, 0), columns)
    }

    private sub copy_cells(ubyte bank_and_step, uword source, uword target, ubyte count) {
        prog8_vera.aim_port(1, bank_and_step, source)
        prog8_vera.aim_port(0, bank_and_step, target)
        repeat count {
            cx16.VERA_DATA0 = cx16.VERA_DATA1
            cx16.VERA_DATA0 = cx16.VERA_DATA1
        }
    }
}
