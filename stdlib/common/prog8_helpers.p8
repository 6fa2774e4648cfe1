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

    ; The root of a quarter of the value lacks only the last bit.
    sub square_root_ulong(ulong value) -> uword {
        uword odd = square_root_long(value >> 2 as long) << 1 | 1
        return if (odd as ulong) * odd <= value then odd else odd - 1
    }

    ; `min` for a float or a type with a case of `<`. Of equal values it gives the first.
    sub ordered_min(T first, T second) -> T generic(T) {
        return if second < first then second else first
    }

    ; `max`, likewise.
    sub ordered_max(T first, T second) -> T generic(T) {
        return if first < second then second else first
    }

    ; `clamp`, likewise. If the minimum lies above the maximum, the minimum wins.
    sub ordered_clamp(T value, T minimum, T maximum) -> T generic(T) {
        if maximum < value
            value = maximum
        return if value < minimum then minimum else value
    }

    ; `abs` for a type with cases of `<`, of unary `-` and of `literal`.
    sub ordered_abs(T value) -> T generic(T) {
        return if value < 0 then -value else value
    }

    ; `>` where the case of `<` takes references, and the operands must still be evaluated from the left.
    sub ordered_after(T first, T second) -> bool generic(T) {
        return second < first
    }
}
