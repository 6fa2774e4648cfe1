; The decoders of `compression` that the 6502 has in assembly.
%option ignore_unused

compression {
    %option merge

    ; Unpacks the classic, first format of ZX0.
    asmsub decode_zx0(pointer compressed @R0, pointer target @R1) clobbers(A,X,Y) {
        unpack_zx0(compressed, target, false)
    }

    private sub write_run(ubyte value, ubyte count) {
        ubyte index = 0
        do {
            writing[index] = value
            index++
        } until index == count
        writing += count - 1
        writing++
    }

    ; Unpacks TSCrunch.
    asmsub decode_tscrunch(pointer compressed @R0, pointer target @R1) clobbers(A,X,Y) {
        reading = compressed
        writing = target
        unpack_tscrunch(read() + 1)
    }

    ; Unpacks TSCrunch's in-place format, which holds the address to unpack to.
    asmsub decode_tscrunch_inplace(pointer compressed @R0) clobbers(A,X,Y) {
        writing = mkword(compressed[1], compressed[0])
        ubyte first_of_rest = compressed[3]
        reading = compressed + 4
        unpack_tscrunch(compressed[2] + 1)
        write(first_of_rest)        ; it lands on the end mark, and the rest is in its place already
    }

    private sub unpack_tscrunch(ubyte zero_run) {
        repeat {
            ubyte token = read()
            if token < 32 {
                write_from(reading, token)
                reading += token
            } else if token == 32 {
                return
            } else if token < 128 {
                write_from(writing - (127 - token), 2)
            } else if token == $81 {
                write_run(0, zero_run)
            } else if token & 1 != 0 {
                write_run(read(), (token >> 1 & 63) + 1)
            } else if token & 2 != 0 {
                write_from(writing - read(), (token >> 2 & 31) + 1)
            } else {
                ubyte low = read()
                ubyte high = read()
                uword distance = ~mkword(high | $80, low) + 1
                write_from(writing - distance, (token >> 1 & 62) + (high >> 7) + 1)
            }
        }
    }
}
