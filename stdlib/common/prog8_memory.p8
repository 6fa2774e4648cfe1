; Filling, copying and comparing memory.
%option no_symbol_prefixing, ignore_unused

sys {
    %option merge

    ; Copies `count` bytes; the areas should not overlap.
    asmsub memcopy(pointer source @A0 @holds(count), pointer tgt @A1 @holds(count), long count @D0) {
        repeat count {
            @(tgt) = @(source)
            source++
            tgt++
        }
    }

    ; Fills `numbytes` bytes with a value.
    asmsub memset(pointer mem @D0 @holds(numbytes), uword numbytes @D1, ubyte value @D2) {
        repeat numbytes {
            @(mem) = value
            mem++
        }
    }

    ; Fills `numbytes` bytes with zero.
    asmsub memclear(pointer mem @D0 @holds(numbytes), uword numbytes @D1) {
        memset(mem, numbytes, 0)
    }

    ; Fills `numwords` words with a value.
    asmsub memsetw(pointer mem @D0 @holds(numwords * 2) @filled(value), uword numwords @D1, uword value @D2) {
        repeat numwords {
            pokew(mem, value)
            mem += 2
        }
    }

    ; Fills `numlongs` longs with a value.
    asmsub memsetl(pointer mem @D0 @holds(numlongs * 4), uword numlongs @D1, long value @D2) {
        repeat numlongs {
            pokel(mem, value)
            mem += 4
        }
    }

    ; Compares two areas as unsigned bytes: -1, 0 or 1 as the first sorts before, with or after the second.
    sub memcmp(pointer address1 @holds(size), pointer address2 @holds(size), uword size) -> byte {
        repeat size {
            if @(address1) != @(address2)
                return if @(address1) < @(address2) then -1 else 1
            address1++
            address2++
        }
        return 0
    }
}
