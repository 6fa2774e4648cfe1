; Sorting, searching and the like, for arrays and slices of any type, length and layout. A type is ordered by its `<` and
; found by its `==`, unless it has cases of `algo.before` and `algo.equal`.
%option ignore_unused
%import strings

algo {
    ; Whether `left` comes strictly before `right`. Strings are in the order of their character codes.
    overload before(T left, T right) -> bool generic(T)

    case before(bool left, bool right) -> bool { return right and not left }
    case before(ubyte left, ubyte right) -> bool { return left < right }
    case before(byte left, byte right) -> bool { return left < right }
    case before(uword left, uword right) -> bool { return left < right }
    case before(word left, word right) -> bool { return left < right }
    case before(long left, long right) -> bool { return left < right }
    case before(ulong left, ulong right) -> bool { return left < right }
    case before(float left, float right) -> bool { return left < right }
    case before(pointer left, pointer right) -> bool { return left < right }
    case before(str left, str right) -> bool { return strings.compare(left, right) < 0 }

    ; The library alone may have a case for a bare T. It serves the types that have its operator and no other case.
    case before(T left, T right) -> bool generic(T) { return left < right }

    ; Whether two values are the same. Strings are compared by their text.
    overload equal(T left, T right) -> bool generic(T)

    case equal(bool left, bool right) -> bool { return left == right }
    case equal(ubyte left, ubyte right) -> bool { return left == right }
    case equal(byte left, byte right) -> bool { return left == right }
    case equal(uword left, uword right) -> bool { return left == right }
    case equal(word left, word right) -> bool { return left == right }
    case equal(long left, long right) -> bool { return left == right }
    case equal(ulong left, ulong right) -> bool { return left == right }
    case equal(float left, float right) -> bool { return left == right }
    case equal(pointer left, pointer right) -> bool { return left == right }
    case equal(str left, str right) -> bool { return strings.compare(left, right) == 0 }
    case equal(T left, T right) -> bool generic(T) { return left == right }

    ; Sorts into the order of `before`. It is a Shell sort, which needs no extra memory and may reorder equal values.
    sub sort(T[] values) generic(T) requires(before(T)) {
        sort_by(values, before)
    }

    ; Like `sort`, in an order of the caller's: `precedes` says whether its first value comes strictly before its second.
    sub sort_by(T[] values, sub(T, T) -> bool precedes) generic(T) {
        ; The gaps are 1, 3, 7, 15 and so on, which shifts can count down.
        uword gap = 1
        while gap < len(values) >> 2
            gap += gap + 1
        do {
            uword next = gap
            while next < len(values) {
                T moving = values[next]
                uword hole = next
                do {
                    T earlier = values[hole - gap]
                    if not precedes(moving, earlier)
                        break
                    values[hole] = earlier
                    hole -= gap
                } until hole < gap
                values[hole] = moving
                next++
            }
            gap >>= 1
        } until gap == 0
    }

    ; Searches a sorted array. Gives the index of the first value that is not before `wanted`, which is where `wanted`
    ; would be inserted, and whether that value is a match.
    sub binary_search(T[] values, T wanted) -> uword, bool generic(T) requires(before(T)) {
        uword low = 0
        uword high = len(values)
        while low < high {
            uword middle = low + ((high - low) >> 1)
            if before(values[middle], wanted)
                low = middle + 1
            else
                high = middle
        }
        return low, low < len(values) and not before(wanted, values[low])
    }

    ; The index of the first value equal to `wanted`, and true; or else the array's length, and false.
    sub find(T[] values, T wanted) -> uword, bool generic(T) requires(equal(T)) {
        uword index = 0
        while index < len(values) {
            if equal(values[index], wanted)
                return index, true
            index++
        }
        return index, false
    }

    ; The index of the first value for which `wanted` is true, and true; or else the array's length, and false.
    sub find_if(T[] values, sub(T) -> bool wanted) -> uword, bool generic(T) {
        uword index = 0
        while index < len(values) {
            if wanted(values[index])
                return index, true
            index++
        }
        return index, false
    }

    ; The number of values for which `wanted` is true.
    sub count_if(T[] values, sub(T) -> bool wanted) -> uword generic(T) {
        uword count = 0
        for value in values {
            if wanted(value)
                count++
        }
        return count
    }

    ; The first of the lowest values. There must be at least one.
    sub minimum(T[] values) -> T generic(T) requires(before(T)) {
        T lowest = values[0]
        for value in values {
            if before(value, lowest)
                lowest = value
        }
        return lowest
    }

    ; The first of the highest values. There must be at least one.
    sub maximum(T[] values) -> T generic(T) requires(before(T)) {
        T highest = values[0]
        for value in values {
            if before(highest, value)
                highest = value
        }
        return highest
    }

    ; Adds the values, in the type of whatever receives the sum: `uword total = algo.sum(bytes)` does not wrap at 256.
    sub sum(T[] values) -> R generic(T, R = T) {
        R total
        for value in values
            total += value
        return total
    }

    ; Puts the values in the opposite order.
    sub reverse(T[] values) generic(T) {
        uword low = 0
        uword high = len(values)
        repeat high >> 1 {
            high--
            T held = values[low]
            values[low] = values[high]
            values[high] = held
            low++
        }
    }

    ; Sets every element to `value`.
    sub fill(T[] values, T value) generic(T) {
        uword index = 0
        while index < len(values) {
            values[index] = value
            index++
        }
    }

    ; Copies as many values as the shorter array has, and gives that number. The layouts may differ. Two slices
    ; may overlap.
    sub copy(T[] source, T[] target) -> uword generic(T) {
        uword count = min(len(source), len(target))
        uword index = 0
        if is_later(start_of(target), start_of(source)) {
            index = count
            while index != 0 {
                index--
                target[index] = source[index]
            }
        } else {
            while index < count {
                target[index] = source[index]
                index++
            }
        }
        return count
    }

    ; For two arrays either answer will do, so at compile time this alone may compare their addresses.
    private sub is_later(pointer one, pointer other) -> bool {
        return one > other
    }
}
