; The routines that compiled code calls by itself.
%option no_symbol_prefixing, ignore_unused
%import prog8_decimal_sums

prog8_lib {
    %option merge

    ; Compares two texts: -1, 0 or 1.
    sub compare_text(pointer first, pointer second) -> byte {
        ubyte index = 0
        do {
            ubyte left = first[index]
            if left != second[index]
                return if left < second[index] then -1 else 1
            if left == 0
                break
            index++
        } until index == 0
        return 0
    }

    ; Copies a struct.
    sub copy(pointer source, pointer target, uword size) {
        repeat size {
            @(target) = @(source)
            source++
            target++
        }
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
