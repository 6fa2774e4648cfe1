; Binary-coded decimal: $0987 + $1111 is $2098. Results wrap around. It needs no decimal mode in the CPU.
%option ignore_unused

bcd {
    ; The sum of two numbers of two digits.
    sub addub(ubyte a, ubyte b) -> ubyte {
        return prog8_lib.decimal_byte(a, b, false, true)
    }

    ; The sum of two numbers of two digits.
    sub addb(byte a, byte b) -> byte {
        return addub(a as ubyte, b as ubyte) as byte
    }

    ; The sum of two numbers of four digits.
    sub adduw(uword a, uword b) -> uword {
        return prog8_lib.decimal_sum(a, b)
    }

    ; The sum of two numbers of four digits.
    sub addw(word a, word b) -> word {
        return adduw(a as uword, b as uword) as word
    }

    ; The sum of two numbers of eight digits.
    sub addl(long a, long b) -> long {
        return prog8_lib.decimal_long(a, b, false, true)
    }

    ; Adds to a number of eight digits in place.
    sub addtol(^^long a, long b) {
        prog8_lib.decimal_update(a, b, false)
    }

    ; The difference of two numbers of two digits.
    sub subub(ubyte a, ubyte b) -> ubyte {
        return prog8_lib.decimal_byte(a, b, true, true)
    }

    ; The difference of two numbers of two digits.
    sub subb(byte a, byte b) -> byte {
        return subub(a as ubyte, b as ubyte) as byte
    }

    ; The difference of two numbers of four digits.
    sub subuw(uword a, uword b) -> uword {
        return prog8_lib.decimal_difference(a, b)
    }

    ; The difference of two numbers of eight digits.
    sub subl(long a, long b) -> long {
        return prog8_lib.decimal_long(a, b, true, true)
    }

    ; Subtracts from a number of eight digits in place.
    sub subfroml(^^long a, long b) {
        prog8_lib.decimal_update(a, b, true)
    }

    ; Makes the program's sums and differences decimal, on every machine, and sets a 6502's flag for its assembly.
    inline asmsub setbcd() {
        %asm {{
            sed
        }}
    }

    ; Ends decimal mode.
    inline asmsub clearbcd() {
        %asm {{
            cld
        }}
    }
}
