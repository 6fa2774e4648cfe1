; Zero-terminated strings of up to 255 characters, in the machine's own encoding unless a name says ISO.
%option no_symbol_prefixing, ignore_unused

strings {
    private const bool PETSCII = 'A' > 127

    ^^ubyte @scratch last_token_source

    ; The number of characters before the terminator.
    asmsub length(str string @AY @A0) clobbers(A) -> ubyte @Y @D0 {
        ubyte count = 0
        while string[count] != 0 and count != 255
            count++
        return count
    }

    ; Copies a string and returns its length.
    asmsub copy(str source @R0 @D0, str target @AY @D1 @holds(len(source) + 1)) clobbers(A) -> ubyte @Y @D0 {
        return ncopy(source, target, 255)
    }

    ; Copies at most `maxlength` characters, ends them with 0 and returns their number.
    asmsub ncopy(str source @R0 @D0, str target @AY @D1 @capacity(maxlength + 1),
                 ubyte maxlength @X @D2) clobbers(A,X) -> ubyte @Y @D0 {
        ubyte count = 0
        while count != maxlength and source[count] != 0 {
            target[count] = source[count]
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
        void ncopy(source, target, length)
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
        void ncopy(source + start, target, length)
    }

    ; -1, 0 or 1 as the first string sorts before, with or after the second.
    asmsub compare(str string1 @R0 @D0, str string2 @AY @D1) clobbers(Y) -> byte @A @D0 {
        ubyte index = 0
        while string1[index] == string2[index] {
            if string1[index] == 0 or index == 255
                return 0
            index++
        }
        return if string1[index] < string2[index] then -1 else 1
    }

    ; Like compare, but capitals count as small letters.
    asmsub compare_nocase(str string1 @R0, str string2 @AY) clobbers(Y) -> byte @A {
        return compare_folded(string1, string2, false)
    }

    ; Like compare_nocase, for ISO text.
    asmsub compare_nocase_iso(str string1 @R0, str string2 @AY) clobbers(Y) -> byte @A {
        return compare_folded(string1, string2, true)
    }

    private sub fold(ubyte character, bool is_iso) -> ubyte {
        return if is_iso then lowerchar_iso(character) else lowerchar(character)
    }

    private sub compare_folded(str string1, str string2, bool is_iso) -> byte {
        ubyte index = 0
        repeat {
            ubyte first = fold(string1[index], is_iso)
            ubyte second = fold(string2[index], is_iso)
            if first != second
                return if first < second then -1 else 1
            if first == 0 or index == 255
                return 0
            index++
        }
    }

    ; The index of the first `character` and true, or 255 and false.
    asmsub find(str string @AY, ubyte character @X) -> ubyte @A, bool @Pc {
        ubyte index = 0
        while string[index] != 0 and index != 255 {
            if string[index] == character
                return index, true
            index++
        }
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
        while string[index] != 0 and index != 255 {
            if string[index] == 13 or string[index] == 10
                return index, true
            index++
        }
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
        while prefix[index] != 0 and index != 255 {
            if st[index] != prefix[index]
                return false
            index++
        }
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

    ; After a mismatch only the last star needs to take one more character.
    private sub matches(str string, str pattern, bool folded, bool is_iso) -> bool {
        ubyte at, next, after_star, star_end = 0
        if @(pattern) == 0
            return false
        repeat {
            ubyte wanted = pattern[next]
            ubyte character = string[at]
            if folded
                character = fold(character, is_iso)
            if wanted == '*' {
                next++
                after_star = next
                star_end = at
            } else if character == 0 {
                return wanted == 0
            } else if wanted == '?' or wanted == character {
                next++
                at++
            } else if after_star == 0 {
                return false
            } else {
                star_end++
                at = star_end
                next = after_star
            }
        }
    }

    ; An 8-bit hash: from 179, rotate left through a carry and exclusive-or each character.
    asmsub hash(str string @AY @D0) -> ubyte @A @D0 {
        ubyte value = 179
        ubyte carried = 0
        while @(string) != 0 {
            ubyte rotated = value << 1 | carried
            carried = value >> 7
            value = rotated ^ @(string)
            string++
        }
        return value
    }

    ; Whether a character is one of 0 to 9.
    asmsub isdigit(ubyte character @A) -> bool @Pc {
        return character >= '0' and character <= '9'
    }

    ; Whether a character is a hexadecimal digit, small or capital.
    asmsub isxdigit(ubyte character @A) -> bool @Pc {
        character = lowerchar(character)
        return isdigit(character) or character >= 'a' and character <= 'f'
    }

    ; Whether a character is one of a to z.
    asmsub islower(ubyte character @A) -> bool @Pc {
        return character >= 'a' and character <= 'z'
    }

    ; Whether a character is one of A to Z; PETSCII has them twice.
    asmsub isupper(ubyte character @A) -> bool @Pc {
        return character >= 'A' and character <= 'Z' or PETSCII and character >= $61 and character <= $7a
    }

    ; Whether a character is a letter from a to z, small or capital.
    asmsub isletter(ubyte character @A) -> bool @Pc {
        return islower(character) or isupper(character)
    }

    ; Whether a character is a space, tab, carriage return or line feed, shifted ones included.
    asmsub isspace(ubyte character @A) -> bool @Pc {
        return character == 9 or character == 10 or character & $7f == 13 or character & $7f == 32
    }

    ; Whether a character is visible or a space.
    asmsub isprint(ubyte character @A) -> bool @Pc {
        return character & $7f >= 32
    }

    ; The small letter for a capital; other characters stay.
    asmsub lowerchar(ubyte character @A) -> ubyte @A {
        if not isupper(character)
            return character
        return if PETSCII then character & $5f else character | $20
    }

    ; The capital for a small letter, in PETSCII one from $61 to $7a; other characters stay.
    asmsub upperchar(ubyte character @A) -> ubyte @A {
        return if islower(character) then character ^ $20 else character
    }

    ; The small letter for an ISO capital from A to Z.
    asmsub lowerchar_iso(ubyte character @A) -> ubyte @A {
        return if character >= $41 and character <= $5a then character | $20 else character
    }

    ; The capital for an ISO letter from a to z.
    asmsub upperchar_iso(ubyte character @A) -> ubyte @A {
        return if character >= $61 and character <= $7a then character & $5f else character
    }

    ; Turns capitals into small letters in place, and returns the length.
    asmsub lower(str st @AY) -> ubyte @Y {
        ubyte index = 0
        while st[index] != 0 and index != 255 {
            st[index] = lowerchar(st[index])
            index++
        }
        return index
    }

    ; Turns small letters into capitals in place, and returns the length.
    asmsub upper(str st @AY) -> ubyte @Y {
        ubyte index = 0
        while st[index] != 0 and index != 255 {
            st[index] = upperchar(st[index])
            index++
        }
        return index
    }

    ; Like lower, for ISO text.
    asmsub lower_iso(str st @AY) -> ubyte @Y {
        ubyte index = 0
        while st[index] != 0 and index != 255 {
            st[index] = lowerchar_iso(st[index])
            index++
        }
        return index
    }

    ; Like upper, for ISO text.
    asmsub upper_iso(str st @AY) -> ubyte @Y {
        ubyte index = 0
        while st[index] != 0 and index != 255 {
            st[index] = upperchar_iso(st[index])
            index++
        }
        return index
    }

    private sub is_blank(ubyte character, bool controls_too) -> bool {
        return isspace(character) or controls_too and not isprint(character)
    }

    private sub skip_blanks(str s, bool controls_too) -> str {
        while @(s) != 0 and is_blank(@(s), controls_too)
            s++
        return s
    }

    private sub cut_blanks(str s, bool controls_too) {
        ubyte count = length(s)
        while count != 0 and is_blank(s[count - 1], controls_too)
            count--
        s[count] = 0
    }

    ; The part of a string after its leading white space.
    sub ltrimmed(str s) -> str {
        return skip_blanks(s, false)
    }

    ; Removes leading white space.
    sub ltrim(str s) {
        void copy(ltrimmed(s), s)
    }

    ; Removes trailing white space.
    sub rtrim(str s) {
        cut_blanks(s, false)
    }

    ; Removes white space at both ends.
    sub trim(str s) {
        rtrim(s)
        ltrim(s)
    }

    ; The part of a string after its leading white space and control characters.
    sub lstripped(str s) -> str {
        return skip_blanks(s, true)
    }

    ; Removes leading white space and control characters.
    sub lstrip(str s) {
        void copy(lstripped(s), s)
    }

    ; Removes trailing white space and control characters.
    sub rstrip(str s) {
        cut_blanks(s, true)
    }

    ; Removes white space and control characters at both ends.
    sub strip(str s) {
        rstrip(s)
        lstrip(s)
    }

    ; Cuts a string at white space, stores pointers to at most `maxparts` parts and returns their number.
    sub split(str s, ^^uword parts @capacity(maxparts * (sizeof(pointer) / 2)), ubyte maxparts) -> ubyte {
        pointer slot = parts as pointer
        ubyte count = 0
        if s == 0
            return 0
        while count != maxparts {
            s = ltrimmed(s)
            if @(s) == 0
                break
            pokep(slot, s)
            slot += sizeof(^^ubyte)
            count++
            while @(s) != 0 and not isspace(@(s))
                s++
            if @(s) == 0
                break
            @(s) = 0
            s++
        }
        return count
    }

    ; Cuts off and returns the text up to the next delimiter, or 0 at the end. A `source` of 0 goes on in the last one.
    sub next_token(str source, str delimiters) -> str {
        if source == 0
            source = last_token_source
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
