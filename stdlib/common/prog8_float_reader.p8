; Takes the text of a number apart for the library's own `floats.parse`. Like BASIC's VAL, it passes over spaces wherever they are.
%option no_symbol_prefixing, ignore_unused

prog8_float_reader {
    private ^^ubyte @scratch cursor
    ubyte @scratch current                  ; the character that is next to be taken

    sub open(str text) {
        cursor = text
        advance()
    }

    sub advance() {
        do {
            current = @(cursor)
            cursor++
        } until current != ' '
    }

    ; Takes a sign, if one is next. True for a minus.
    sub read_sign() -> bool {
        bool negative = current == '-'
        if negative or current == '+'
            advance()
        return negative
    }

    ; The power of ten that the text states next, or 0. One beyond 99 counts as 99.
    sub read_exponent() -> byte {
        if current & $5f != $45             ; either letter e, in ISO or PETSCII
            return 0
        advance()
        bool negative = read_sign()
        ubyte power = 0
        while current - '0' < 10 {
            power = if power < 10 then power * 10 + (current - '0') else 99
            advance()
        }
        return if negative then -(power as byte) else power as byte
    }

    ; The bits in each digit of a number that opens with $ or %, as the X16's BASIC allows. Otherwise 0.
    sub prefix_bits() -> ubyte {
        if current == '$'
            return 4
        return current == '%' as ubyte
    }

    ; Moves on, and gives the value of that character as a hexadecimal digit. For any other it is 16 or more.
    sub next_digit() -> ubyte {
        advance()
        if current - '0' < 10
            return current - '0'
        return if current & $40 == 0 then 16 else ((current - 1) & $1f) + 10
    }
}
