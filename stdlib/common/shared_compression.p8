; The coders of `compression`. They read at `reading` and write at `writing`, or through a routine of the program's.
%option ignore_unused
%import prog8_callback
%import prog8_rle

compression {
    %option merge

    private pointer @scratch reading
    private pointer @scratch writing
    private pointer @scratch routine         ; for run-length coding: takes the place of the packed side, if it is not 0

    private sub read() -> ubyte {
        ubyte value = @(reading)
        reading++
        return value
    }

    private sub write(ubyte value) {
        @(writing) = value
        writing++
    }

    ; Copies upwards, so that a source just behind the output repeats.
    private sub write_from(pointer source, ubyte count) {
        ubyte index = 0
        while index != count {
            writing[index] = source[index]
            index++
        }
        writing += count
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

    private sub read_packed() -> ubyte {
        return if routine == 0 then read() else prog8_callback.take(routine)
    }

    private sub write_packed(ubyte value) {
        if routine == 0
            write(value)
        else
            prog8_callback.give(routine, value)
    }

    private sub pack_to(pointer data, uword size, pointer target, bool is_last_block) -> uword {
        routine = 0
        writing = target
        pack(data, size, is_last_block)
        return (writing - target) as uword
    }

    ; Like encode_rle, but gives each packed byte to a routine: in A on the 6502, elsewhere in cx16.r0L.
    sub encode_rle_outfunc(pointer data @holds(size), uword size, pointer output_function, bool is_last_block) {
        routine = output_function
        pack(data, size, is_last_block)
    }

    private sub pack(pointer data, uword size, bool is_last_block) {
        while size != 0 {
            ubyte limit = if size < 128 then lsb(size) else 128
            ubyte count = 1
            while count != limit and data[count] == @(data)
                count++
            if count > 1 {
                write_packed(1 - count)
                write_packed(@(data))
            } else {
                while count != limit and not (size - count > 2 and data[count] == data[count + 1]
                        and data[count] == data[count + 2])
                    count++
                write_packed(count - 1)
                for index in 0 to count - 1
                    write_packed(data[index])
            }
            data += count
            size -= count
        }
        if is_last_block
            write_packed(128)
    }

    private sub unpack_from(pointer compressed, pointer target, uword maxsize) -> uword {
        routine = 0
        reading = compressed
        return unpack(target, maxsize)
    }

    ; Like decode_rle, but calls a routine for each packed byte.
    asmsub decode_rle_srcfunc(pointer source_function @AY, pointer target @R0 @capacity(maxsize),
                              uword maxsize @R1) clobbers(X) -> uword @AY {
        routine = source_function
        return unpack(target, maxsize)
    }

    private sub unpack(pointer target, uword maxsize) -> uword {
        writing = target
        while maxsize != 0 {
            ubyte control = read_packed()
            if control == 128
                break
            ubyte count = if control < 128 then control + 1 else 1 - control
            if count > maxsize
                count = lsb(maxsize)
            maxsize -= count
            if control < 128 {
                repeat count
                    write(read_packed())
            } else {
                write_run(read_packed(), count)
            }
        }
        return (writing - target) as uword
    }

    private ubyte @scratch bits              ; those not yet used of a byte of ZX0, at the top, followed by a 1

    private sub read_bit() -> bool {
        ubyte current = bits
        bits <<= 1
        if bits == 0 {
            current = read()
            bits = current << 1 | 1
        }
        return current >= 128
    }

    ; An interlaced Elias gamma code whose first flag has been read.
    private sub read_gamma(bool ended, bool inverted) -> uword {
        uword value = 1
        while not ended {
            value = value << 1 | (read_bit() != inverted as ubyte)
            ended = read_bit()
        }
        return value
    }

    private sub write_many(pointer source, uword count) {
        while count > 128 {
            write_from(source, 128)
            source += 128
            count -= 128
        }
        write_from(source, lsb(count))
    }

    private sub unpack_zx0(pointer compressed, pointer target, bool inverted) {
        uword distance = 1
        reading = compressed
        writing = target
        bits = 128
        repeat {
            uword count = read_gamma(read_bit(), false)
            write_many(reading, count)
            reading += count
            bool new_distance = read_bit()
            if not new_distance {
                write_many(writing - distance, read_gamma(read_bit(), false))
                new_distance = read_bit()
            }
            while new_distance {
                distance = read_gamma(read_bit(), inverted)
                if distance == 256
                    return
                ubyte low = read()
                distance = (distance << 7) - (low >> 1)
                write_many(writing - distance, read_gamma(low & 1 != 0, false) + 1)
                new_distance = read_bit()
            }
        }
    }

    ; Unpacks the classic, first format of ZX0.
    asmsub decode_zx0(pointer compressed @R0, pointer target @R1) clobbers(A,X,Y) {
        unpack_zx0(compressed, target, false)
    }

    ; Unpacks the second format of ZX0.
    asmsub unZX0(pointer compressed @A0, pointer output @A1) {
        unpack_zx0(compressed, output, true)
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
