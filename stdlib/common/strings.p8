; Zero-terminated strings of up to 255 characters, in the machine's own encoding unless a name says ISO.
%option no_symbol_prefixing, ignore_unused
%import prog8_string_hash

strings {
    ; The loops below step a byte until it wraps to 0, which a 6502 tests for free.

    private const bool PETSCII = 'A' > 127

    ; Where the capitals that lie 32 from the small letters start, and the bits that lowerchar looks at.
    private const ubyte CAPITAL_A = 'a' ^ $20
    private const ubyte CASE_BITS = if PETSCII then $7f else $ff

    ^^ubyte @scratch last_token_source

    ; The number of characters before the terminator.
    asmsub length(str string @AY @A0) clobbers(A) -> ubyte @Y @D0 {
        ubyte count = 0
        do {
            if string[count] == 0
                break
            count++
        } until count == 0
        return count
    }

    ; Copies a string and returns its length.
    asmsub copy(str source @R0 @D0, str target @AY @D1 @holds(len(source) + 1)) clobbers(A) -> ubyte @Y @D0 {
        ubyte count = 0
        do {
            ubyte character = source[count]
            target[count] = character
            if character == 0
                break
            count++
        } until count == 0
        return count
    }

    ; Copies at most `maxlength` characters, ends them with 0 and returns their number.
    asmsub ncopy(str source @R0 @D0, str target @AY @D1 @capacity(maxlength + 1),
                 ubyte maxlength @X @D2) clobbers(A,X) -> ubyte @Y @D0 {
        ubyte count = 0
        while count != maxlength {
            ubyte character = source[count]
            if character == 0
                break
            target[count] = character
            count++
        }
        target[count] = 0
        return count
    }

    ; Adds `suffix` to the end of `target` and returns the new length.
    asmsub append(str target @R0 @holds(len(suffix) + 1), str suffix @R1) clobbers(Y) -> ubyte @A {
        ubyte used = length(target)
        return used + copy(suffix, target + used)
    }

    ; Adds `suffix` to the end of `target`, up to a length of `maxlength`, and returns the new length.
    asmsub nappend(str target @R0 @capacity(maxlength + 1), str suffix @R1,
                   ubyte maxlength @X) clobbers(Y) -> ubyte @A {
        ubyte used = length(target)
        if used >= maxlength
            return used
        return used + ncopy(suffix, target + used, maxlength - used)
    }

    ; Copies the first `length` characters.
    asmsub left(str source @AX, ubyte length @Y, str target @R1 @capacity(length + 1)) clobbers(A,Y) {
        ubyte index = 0
        while index != length {
            target[index] = source[index]
            index++
        }
        target[index] = 0
    }

    ; Copies the last `length` characters.
    asmsub right(str source @AY, ubyte length @X, str target @R1 @capacity(length + 1)) clobbers(A,Y) {
        ubyte total = strings.length(source)
        if length < total
            source += total - length
        void copy(source, target)
    }

    ; Copies `length` characters from index `start` on.
    asmsub slice(str source @R0, ubyte start @A, ubyte length @Y, str target @R1 @capacity(length + 1)) clobbers(A,Y) {
        left(source + start, length, target)
    }

    ; -1, 0 or 1 as the first string sorts before, with or after the second.
    asmsub compare(str string1 @R0 @D0, str string2 @AY @D1) clobbers(Y) -> byte @A @D0 {
        return prog8_lib.compare_text(string1, string2)
    }

    ; Like compare, but capitals count as small letters.
    asmsub compare_nocase(str string1 @R0, str string2 @AY) clobbers(Y) -> byte @A {
        ubyte index = 0
        do {
            ubyte second = lowerchar(string2[index])
            ubyte first = lowerchar(string1[index])
            if first != second
                return if first < second then -1 else 1
            if first == 0
                break
            index++
        } until index == 0
        return 0
    }

    ; Like compare_nocase, for ISO text.
    asmsub compare_nocase_iso(str string1 @R0, str string2 @AY) clobbers(Y) -> byte @A {
        ubyte index = 0
        do {
            ubyte second = lowerchar_iso(string2[index])
            ubyte first = lowerchar_iso(string1[index])
            if first != second
                return if first < second then -1 else 1
            if first == 0
                break
            index++
        } until index == 0
        return 0
    }

    ; The index of the first `character` and true, or 255 and false.
    asmsub find(str string @AY, ubyte character @X) -> ubyte @A, bool @Pc {
        ubyte index = 0
        do {
            ubyte each = string[index]
            if each == 0
                break
            if each == character
                return index, true
            index++
        } until index == 0
        return 255, false
    }

    ; The index of the last `character` and true, or 255 and false.
    asmsub rfind(str string @AY, ubyte character @X) -> ubyte @A, bool @Pc {
        ubyte index = length(string)
        while index != 0 {
            index--
            if string[index] == character
                return index, true
        }
        return 255, false
    }

    ; The index of the first carriage return or line feed and true, or 255 and false.
    asmsub find_eol(str string @AY) -> ubyte @A, bool @Pc {
        ubyte index = 0
        do {
            ubyte each = string[index]
            if each == 0
                break
            if each == 13 or each == 10
                return index, true
            index++
        } until index == 0
        return 255, false
    }

    ; Whether a character occurs in a string.
    asmsub contains(str string @AY, ubyte character @X) -> bool @Pc {
        bool found
        void, found = find(string, character)
        return found
    }

    ; The index at which `needle` first occurs, with the carry set, or 255 with the carry clear.
    sub findstr(str haystack, str needle) -> ubyte {
        ubyte index = 0
        while not startswith(haystack + index, needle) {
            if haystack[index] == 0 or index == 254 {
                sys.clear_carry()
                return 255
            }
            index++
        }
        sys.set_carry()
        return index
    }

    ; Whether a string starts with another.
    sub startswith(str st, str prefix) -> bool {
        ubyte index = 0
        do {
            ubyte wanted = prefix[index]
            if wanted == 0
                break
            if wanted != st[index]
                return false
            index++
        } until index == 0
        return true
    }

    ; Whether a string ends with another.
    sub endswith(str st, str suffix) -> bool {
        ubyte total = length(st)
        ubyte tail = length(suffix)
        return tail <= total and startswith(st + (total - tail), suffix)
    }

    ; Whether a string fits a pattern, in which `?` is any one character and `*` any number of them.
    asmsub pattern_match(str string @AY, str pattern @R0) clobbers(Y) -> bool @A {
        return matches(string, pattern, false, false)
    }

    ; Like pattern_match with the string's capitals as small letters, which are ISO ones if `iso`.
    asmsub pattern_match_nocase(str string @AY, str lowercase_pattern @R0, bool iso @Pc) clobbers(Y) -> bool @A {
        return matches(string, lowercase_pattern, true, iso)
    }

    ; Both pointers move up to each star, so that one index serves them. After a mismatch only the last star needs to
    ; take one more character.
    private sub matches(str string, str pattern, bool folded, bool is_iso) -> bool {
        ubyte index = 0
        bool after_star = false
        repeat {
            ubyte wanted = pattern[index]
            if wanted == '*' {
                string += index
                pattern += index
                pattern++
                after_star = true
            } else {
                ubyte character = string[index]
                if character == 0
                    return wanted == 0
                if folded
                    character = if is_iso then lowerchar_iso(character) else lowerchar(character)
                index++
                if character == wanted or wanted == '?'
                    continue
                if not after_star
                    return false
                string++
            }
            index = 0
        }
    }

    ; Whether a character is one of 0 to 9.
    asmsub isdigit(ubyte character @A) -> bool @Pc {
        return character - '0' < 10
    }

    ; Whether a character is a hexadecimal digit, small or capital.
    asmsub isxdigit(ubyte character @A) -> bool @Pc {
        character &= CASE_BITS
        return character - '0' < 10 or (character | $20) - $61 < 6
    }

    ; Whether a character is one of a to z.
    asmsub islower(ubyte character @A) -> bool @Pc {
        return character - 'a' < 26
    }

    ; Whether a character is one of A to Z; PETSCII has them twice.
    asmsub isupper(ubyte character @A) -> bool @Pc {
        return character >= CAPITAL_A and (character < CAPITAL_A + 26 or PETSCII and character - 'A' < 26)
    }

    ; Whether a character is a letter from a to z, small or capital.
    asmsub isletter(ubyte character @A) -> bool @Pc {
        return character - 'a' < 26 or character - 'A' < 26 or PETSCII and character - $61 < 26
    }

    ; Whether a character is a space, tab, carriage return or line feed, shifted ones included.
    asmsub isspace(ubyte character @A) -> bool @Pc {
        ubyte unshifted = character & $7f
        return unshifted == 32 or unshifted < 14 and (unshifted == 13 or character - 9 < 2)
    }

    ; Whether a character is visible or a space.
    asmsub isprint(ubyte character @A) -> bool @Pc {
        return character & $7f >= 32
    }

    ; The small letter for a capital. In PETSCII any other character loses bit 7.
    asmsub lowerchar(ubyte character @A) -> ubyte @A {
        character &= CASE_BITS
        if character >= CAPITAL_A and character < CAPITAL_A + 26
            character ^= $20
        return character
    }

    ; The capital for a small letter, in PETSCII one from $61 to $7a; other characters stay.
    asmsub upperchar(ubyte character @A) -> ubyte @A {
        if character >= 'a' and character < 'a' + 26
            character ^= $20
        return character
    }

    ; The small letter for an ISO capital from A to Z.
    asmsub lowerchar_iso(ubyte character @A) -> ubyte @A {
        if character >= iso:'A' and character < iso:'A' + 26
            character ^= $20
        return character
    }

    ; The capital for an ISO letter from a to z.
    asmsub upperchar_iso(ubyte character @A) -> ubyte @A {
        if character >= iso:'a' and character < iso:'a' + 26
            character ^= $20
        return character
    }

    ; Applies lowerchar to a string in place, and returns the length.
    asmsub lower(str st @AY) -> ubyte @Y {
        ubyte index = 0
        do {
            ubyte character = st[index]
            if character == 0
                break
            character &= CASE_BITS
            if character >= CAPITAL_A and character < CAPITAL_A + 26
                character ^= $20
            st[index] = character
            index++
        } until index == 0
        return index
    }

    ; Applies upperchar to a string in place, and returns the length.
    asmsub upper(str st @AY) -> ubyte @Y {
        ubyte index = 0
        do {
            ubyte character = st[index]
            if character == 0
                break
            if character >= 'a' and character < 'a' + 26
                character ^= $20
            st[index] = character
            index++
        } until index == 0
        return index
    }

    ; Like lower, for ISO text.
    asmsub lower_iso(str st @AY) -> ubyte @Y {
        ubyte index = 0
        do {
            ubyte character = st[index]
            if character == 0
                break
            if character >= iso:'A' and character < iso:'A' + 26
                character ^= $20
            st[index] = character
            index++
        } until index == 0
        return index
    }

    ; Like upper, for ISO text.
    asmsub upper_iso(str st @AY) -> ubyte @Y {
        ubyte index = 0
        do {
            ubyte character = st[index]
            if character == 0
                break
            if character >= iso:'a' and character < iso:'a' + 26
                character ^= $20
            st[index] = character
            index++
        } until index == 0
        return index
    }

    ; The part of a string after its leading white space.
    sub ltrimmed(str s) -> str {
        while isspace(@(s))
            s++
        return s
    }

    ; Removes leading white space.
    sub ltrim(str s) {
        ^^ubyte rest = ltrimmed(s)
        if lsb(rest as pointer) != lsb(s as pointer)
            void copy(rest, s)
    }

    ; Removes trailing white space.
    sub rtrim(str s) {
        ubyte count = length(s)
        while count != 0 {
            count--
            if not isspace(s[count])
                return
            s[count] = 0
        }
    }

    ; Removes white space at both ends.
    sub trim(str s) {
        rtrim(s)
        ltrim(s)
    }

    ; The part of a string after its leading white space and control characters.
    sub lstripped(str s) -> str {
        while @(s) != 0 and @(s) & $7f <= 32
            s++
        return s
    }

    ; Removes leading white space and control characters.
    sub lstrip(str s) {
        ^^ubyte rest = lstripped(s)
        if lsb(rest as pointer) != lsb(s as pointer)
            void copy(rest, s)
    }

    ; Removes trailing white space and control characters.
    sub rstrip(str s) {
        ubyte count = length(s)
        while count != 0 {
            count--
            if s[count] & $7f > 32
                return
            s[count] = 0
        }
    }

    ; Removes white space and control characters at both ends.
    sub strip(str s) {
        rstrip(s)
        lstrip(s)
    }

    ; Cuts a string at white space, stores pointers to at most `maxparts` parts and returns their number. The last
    ; part holds the rest of the text, stripped.
    sub split(str s, ^^uword parts @capacity(maxparts * (sizeof(pointer) / 2)), ubyte maxparts) -> ubyte {
        pointer slot = parts as pointer
        ubyte count = 0
        if s == 0
            return 0
        while count != maxparts {
            s = lstripped(s)
            if @(s) == 0
                break
            pokep(slot, s)
            slot += sizeof(^^ubyte)
            count++
            ^^ubyte end = s
            while @(end) != 0 and not isspace(@(end))
                end++
            if @(end) == 0 or count == maxparts {
                rstrip(s)
                break
            }
            @(end) = 0
            s = end + 1
        }
        return count
    }

    ; Cuts off and returns the text up to the next delimiter, or 0 at the end. A `source` of 0 goes on in the last one.
    sub next_token(str source, str delimiters) -> str {
        if source == 0
            source = last_token_source
        last_token_source = source
        if source == 0 or @(source) == 0
            return 0
        ^^ubyte end = source
        while @(end) != 0 and not contains(delimiters, @(end))
            end++
        last_token_source = end
        if @(end) != 0 {
            @(end) = 0
            last_token_source++
        }
        return source
    }
}
