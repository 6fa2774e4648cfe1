; The coders of `compression`. Most read at `reading` and write at `writing`, or through a routine of the program's.
%option ignore_unused
%import prog8_callback
%import prog8_rle
%import prog8_unpack

compression {
    %option merge

    private pointer @scratch reading
    private pointer @scratch writing
    private pointer @scratch routine         ; for run-length packing: takes the bytes, if it is not 0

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

    ; Gives the unpacked size, and where reading stopped.
    private sub unpack_from(pointer compressed, pointer target, uword maxsize) -> uword, pointer {
        uword room = maxsize
        while room != 0 {
            ubyte control = @(compressed)
            compressed++
            if control == 128
                break
            ubyte count = run_length(control, room)
            room -= count
            if control < 128 {
                ubyte index = 0
                do {
                    target[index] = compressed[index]
                    index++
                } until index == count
                compressed += count
            } else {
                fill(target, count, @(compressed))
                compressed++
            }
            target += count
        }
        return maxsize - room, compressed
    }

    private sub run_length(ubyte control, uword room) -> ubyte {
        ubyte count = if control < 128 then control + 1 else 1 - control
        return if count > room then lsb(room) else count
    }

    private sub fill(pointer target, ubyte count, ubyte value) {
        do {
            count--
            target[count] = value
        } until count == 0
    }

    ; Like decode_rle, but calls a routine for each packed byte.
    asmsub decode_rle_srcfunc(pointer source_function @AY, pointer target @R0 @capacity(maxsize),
                              uword maxsize @R1) clobbers(X) -> uword @AY {
        uword room = maxsize
        while room != 0 {
            ubyte control = lsb(call(source_function))
            if control == 128
                break
            ubyte count = run_length(control, room)
            room -= count
            if control < 128 {
                ubyte index = 0
                do {
                    target[index] = lsb(call(source_function))
                    index++
                } until index == count
            } else {
                fill(target, count, lsb(call(source_function)))
            }
            target += count
        }
        return maxsize - room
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

    ; Unpacks the second format of ZX0.
    asmsub unZX0(pointer compressed @A0, pointer output @A1) {
        unpack_zx0(compressed, output, true)
    }
}
