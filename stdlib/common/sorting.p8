; Sorting in ascending order. A split word array is refused: declare it @nosplit, or use `algo.sort`. The gnome sorts
; are stable, and quick on few or nearly sorted elements; the shell sorts are quicker on many.
%option ignore_unused
%import strings
%import prog8_callback

sorting {
    private ubyte[6] gaps = [132, 57, 23, 10, 4, 1]

    ; An insertion sort of the keys that are `gap` apart. The values, if there are any, move with their keys.
    private sub insertion(^^K keys, ^^uword values, ubyte count, ubyte gap) generic(K) {
        ubyte next = gap
        uword value
        while next < count {
            K key = keys[next]
            if values != 0
                value = values[next]
            ubyte hole = next
            do {
                ubyte before = hole - gap
                K other = keys[before]
                if other <= key
                    break
                keys[hole] = other
                if values != 0
                    values[hole] = values[before]
                hole = before
            } until hole < gap
            keys[hole] = key
            if values != 0
                values[hole] = value
            next++
        }
    }

    ; Steps forward while the two keys at the pointer are in order, and else exchanges them and steps back.
    private sub gnome(^^K keys, ^^uword values, bool has_values, ubyte count) generic(K) {
        ubyte position = 1
        while position < count {
            K first = keys[0]
            if first > keys[1] {
                keys[0] = keys[1]
                keys[1] = first
                if has_values
                    swap(values[0], values[1])
                if position != 1 {
                    position--
                    keys--
                    if has_values
                        values--
                }
            } else {
                position++
                keys++
                if has_values
                    values++
            }
        }
    }

    ; Sorts ubytes.
    asmsub gnomesort_ub(^^ubyte bytearray @AY @holds(num_elements), ubyte num_elements @X) {
        ; The sorted part grows by a key at a time. Most keys of a nearly sorted array only become its new highest.
        ubyte highest = 0
        ubyte sorted = 0
        while sorted != num_elements {
            ubyte key = bytearray[sorted]
            if key >= highest {
                highest = key
            } else {
                ubyte hole = sorted
                ubyte moved = highest
                do {
                    bytearray[hole] = moved
                    hole--
                    if hole == 0
                        break
                    moved = bytearray[hole - 1]
                } until key >= moved
                bytearray[hole] = key
            }
            sorted++
        }
    }

    ; Sorts uwords.
    sub gnomesort_uw(pointer wordvalues @holds(num_elements * 2), ubyte num_elements) {
        gnome<uword>(wordvalues, 0, false, num_elements)
    }

    ; Sorts ubyte keys, and the word values along with them.
    sub gnomesort_by_ub(^^ubyte ub_keys @holds(num_elements), ^^uword wordvalues @holds(num_elements),
                        ubyte num_elements) {
        gnome<ubyte>(ub_keys, wordvalues, true, num_elements)
    }

    ; Sorts uword keys, and the word values along with them.
    sub gnomesort_by_uw(pointer uw_keys @holds(num_elements * 2), pointer wordvalues @holds(num_elements * 2),
                        ubyte num_elements) {
        gnome<uword>(uw_keys, wordvalues, true, num_elements)
    }

    ; Sorts ubytes.
    sub shellsort_ub(^^ubyte values @holds(num_elements), ubyte num_elements) {
        shellsort_by_ub(values, 0, num_elements)
    }

    ; Sorts uwords.
    sub shellsort_uw(^^uword values @holds(num_elements), ubyte num_elements) {
        shellsort_by_uw(values, 0, num_elements)
    }

    ; Sorts ubyte keys, and the word values along with them.
    sub shellsort_by_ub(^^ubyte ub_keys @holds(num_elements), ^^uword wordvalues @holds(num_elements),
                        ubyte num_elements) {
        for gap in gaps
            insertion<ubyte>(ub_keys, wordvalues, num_elements, gap)
    }

    ; Sorts uword keys, and the word values along with them.
    sub shellsort_by_uw(^^uword uw_keys @holds(num_elements), ^^uword wordvalues @holds(num_elements),
                        ubyte num_elements) {
        for gap in gaps
            insertion<uword>(uw_keys, wordvalues, num_elements, gap)
    }

    ; Sorts 16-bit pointers by a routine that tells whether cx16.r0 may stand before r1 (on the 6502, with the carry).
    sub shellsort_pointers(pointer pointers @holds(num_elements * 2), ubyte num_elements, pointer comparefunc) {
        ^^uword items = pointers
        for gap in gaps {
            ubyte next = gap
            while next < num_elements {
                uword item = items[next]
                ubyte hole = next
                while hole >= gap and not prog8_callback.in_order(comparefunc, items[hole - gap], item) {
                    items[hole] = items[hole - gap]
                    hole -= gap
                }
                items[hole] = item
                next++
            }
        }
    }

    ; Whether two strings are in order; a routine for shellsort_pointers on the 6502.
    asmsub string_comparator(str string1 @R0, str string2 @R1) -> bool @Pc {
        return strings.compare(string1, string2) <= 0
    }
}
