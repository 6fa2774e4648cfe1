; The routines that compiled code calls by itself.
%option no_symbol_prefixing, ignore_unused

prog8_lib {
    %option merge

    ; Compares two texts: -1, 0 or 1.
    sub compare_text(pointer first, pointer second) -> byte {
        repeat {
            ubyte left = @(first)
            ubyte right = @(second)
            if left < right  return -1
            if left != right  return 1
            if left == 0  return 0
            first++
            second++
        }
    }

    ; Copies a struct.
    sub copy(pointer source, pointer target, uword size) {
        repeat size {
            @(target) = @(source)
            source++
            target++
        }
    }

    ; The square root, rounded down.
    sub square_root_word(uword value) -> ubyte {
        uword root
        uword weight = $4000
        repeat 8 {
            uword trial = root | weight
            root >>= 1
            if value >= trial {
                value -= trial
                root |= weight
            }
            weight >>= 2
        }
        return lsb(root)
    }

    ; The square root, rounded down; 0 for a negative value.
    sub square_root_long(long value) -> uword {
        long root
        long weight = $40000000
        repeat 16 {
            long trial = root | weight
            root >>= 1
            if value >= trial {
                value -= trial
                root |= weight
            }
            weight >>= 2
        }
        return lsw(root)
    }
}
