; The cursor and the keyboard, through the KERNAL of the C64, C128 and X16.
%option no_symbol_prefixing, ignore_unused
%import shared_cbm_textio_functions

txt {
    %option merge

    ; Prints a character.
    extsub $ffd2 = chrout(ubyte character @A)

    ; Moves the cursor; the top left is 0, 0.
    asmsub plot(ubyte col @Y, ubyte row @X) {
        %asm {{
            clc
            jmp  cbm.PLOT
        }}
    }

    ; Moves the cursor to a column of its row.
    asmsub column(ubyte col @A) clobbers(A,X,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_B1
            sec
            jsr  cbm.PLOT
            ldy  P8ZP_SCRATCH_B1
            clc
            jmp  cbm.PLOT
        }}
    }

    ; Moves the cursor to a row, in the same column.
    asmsub row(ubyte rownum @A) clobbers(A,X,Y) {
        %asm {{
            sta  P8ZP_SCRATCH_B1
            sec
            jsr  cbm.PLOT
            ldx  P8ZP_SCRATCH_B1
            clc
            jmp  cbm.PLOT
        }}
    }

    ; The cursor's column.
    asmsub get_column() -> ubyte @Y {
        %asm {{
            sec
            jmp  cbm.PLOT
        }}
    }

    ; The cursor's row.
    asmsub get_row() -> ubyte @X {
        %asm {{
            sec
            jmp  cbm.PLOT
        }}
    }

    ; The cursor's column and row.
    asmsub get_cursor() -> ubyte @X, ubyte @Y {
        ubyte col, line = cbm.PLOT(0, 0, true)
        return col, line
    }

    ; Waits for a key and returns it.
    asmsub waitkey() -> ubyte @A {
        %asm {{
-           jsr  cbm.GETIN
            cmp  #0
            beq  -
            rts
        }}
    }
}
