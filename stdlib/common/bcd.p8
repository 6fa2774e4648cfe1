; Binary-coded decimal: $0987 + $1111 is $2098. Results wrap around. It needs no decimal mode in the CPU.
%option ignore_unused

bcd {
    private bool @scratch carried

    private sub add_digits(ubyte a, ubyte b) -> ubyte {
        ubyte ones = (a & 15) + (b & 15) + (carried as ubyte)
        ubyte tens = (a >> 4) + (b >> 4)
        if ones > 9 {
            ones -= 10
            tens++
        }
        carried = tens > 9
        if carried
            tens -= 10
        return tens << 4 | ones
    }

    private sub add_words(uword a, uword b) -> uword {
        ubyte low = add_digits(lsb(a), lsb(b))
        return mkword(add_digits(msb(a), msb(b)), low)
    }

    private sub add_longs(long a, long b) -> long {
        uword low = add_words(lsw(a), lsw(b))
        return mklong2(add_words(msw(a), msw(b)), low)
    }

    ; The sum of two numbers of two digits.
    sub addub(ubyte a, ubyte b) -> ubyte {
        carried = false
        return add_digits(a, b)
    }

    ; The sum of two numbers of two digits.
    sub addb(byte a, byte b) -> byte {
        return addub(a as ubyte, b as ubyte) as byte
    }

    ; The sum of two numbers of four digits.
    sub adduw(uword a, uword b) -> uword {
        carried = false
        return add_words(a, b)
    }

    ; The sum of two numbers of four digits.
    sub addw(word a, word b) -> word {
        return adduw(a as uword, b as uword) as word
    }

    ; The sum of two numbers of eight digits.
    sub addl(long a, long b) -> long {
        carried = false
        return add_longs(a, b)
    }

    ; Adds to a number of eight digits in place.
    sub addtol(^^long a, long b) {
        a^^ = addl(a^^, b)
    }

    ; The difference of two numbers of two digits.
    sub subub(ubyte a, ubyte b) -> ubyte {
        carried = true
        return add_digits(a, $99 - b)
    }

    ; The difference of two numbers of two digits.
    sub subb(byte a, byte b) -> byte {
        return subub(a as ubyte, b as ubyte) as byte
    }

    ; The difference of two numbers of four digits.
    sub subuw(uword a, uword b) -> uword {
        carried = true
        return add_words(a, $9999 - b)
    }

    ; The difference of two numbers of eight digits.
    sub subl(long a, long b) -> long {
        carried = true
        return add_longs(a, $99999999 - b)
    }

    ; Subtracts from a number of eight digits in place.
    sub subfroml(^^long a, long b) {
        a^^ = subl(a^^, b)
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
