; Filling, copying and comparing memory, with the host's help.
%option no_symbol_prefixing, ignore_unused
%import prog8_host

sys {
    %option merge

    ; Copies `count` bytes; the areas should not overlap.
    sub memcopy(pointer source @holds(count), pointer tgt @holds(count), uword count) {
        prog8_host.copy(source, tgt, count)
    }

    ; Fills `numbytes` bytes with a value.
    sub memset(pointer mem @holds(numbytes), uword numbytes, ubyte value) {
        prog8_host.fill(mem, numbytes, value)
    }

    ; Fills `numwords` words with a value.
    sub memsetw(pointer mem @holds(numwords * 2) @filled(value), uword numwords, uword value) {
        repeat numwords {
            pokew(mem, value)
            mem += 2
        }
    }

    ; Fills `numlongs` longs with a value.
    sub memsetl(pointer mem @holds(numlongs * 4), uword numlongs, long value) {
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
