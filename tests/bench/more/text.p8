; targets: virtual c64 qemu68k
; A text is made of random words, then measured, searched, capitalized and wrapped.
%import textio
%option no_sysinit

main {
    const pointer text = memory("text", 2600, 0)
    const pointer wrapped = memory("wrapped", 2600, 0)

    uword @shared seed = 4711
    uword state, check
    str[] words = [iso:"the", iso:"quick", iso:"brown", iso:"fox", iso:"jumps", iso:"over", iso:"lazy", iso:"dogs"]
    uword[26] letters

    sub start() {
        state = seed
        repeat 4 {
            ^^ubyte end = text
            repeat 400 {
                end = append(end, words[random() & 7])
                end = append(end, iso:" ")
            }
            mix(length(text))
            mix(occurrences(text, iso:"fox jumps"))
            mix(occurrences(text, iso:"he l"))
            count_letters(text)
            capitalize(text)
            mix(wrap(text, wrapped, 38))
            mix(hash(wrapped))
        }
        for count in letters
            mix(count)
        txt.print_uw(check)
        txt.nl()
    }

    sub append(^^ubyte end, str piece) -> ^^ubyte {
        ubyte at = 0
        while piece[at] != 0 {
            end[at] = piece[at]
            at++
        }
        end[at] = 0
        return end + at
    }

    sub length(^^ubyte string) -> uword {
        uword count = 0
        while string[count] != 0
            count++
        return count
    }

    sub starts_with(^^ubyte string, str prefix) -> bool {
        ubyte at = 0
        while prefix[at] != 0 {
            if string[at] != prefix[at]
                return false
            at++
        }
        return true
    }

    sub occurrences(^^ubyte string, str wanted) -> uword {
        uword count = 0
        while string^^ != 0 {
            if starts_with(string, wanted)
                count++
            string++
        }
        return count
    }

    sub is_lower(ubyte character) -> bool {
        return character >= iso:'a' and character <= iso:'z'
    }

    sub count_letters(^^ubyte string) {
        while string^^ != 0 {
            if is_lower(string^^)
                letters[string^^ - iso:'a']++
            string++
        }
    }

    sub capitalize(^^ubyte string) {
        bool at_start = true
        while string^^ != 0 {
            if at_start and is_lower(string^^)
                string^^ -= 32
            at_start = string^^ == iso:' '
            string++
        }
    }

    ; Returns the number of lines.
    sub wrap(^^ubyte source, ^^ubyte target, ubyte width) -> ubyte {
        ubyte lines = 1
        ubyte column = 0
        ^^ubyte last_space = target
        repeat {
            ubyte character = source^^
            target^^ = character
            if character == 0
                return lines
            if character == iso:' '
                last_space = target
            column++
            if column > width {
                last_space^^ = 10
                column = lsb((target as pointer) - (last_space as pointer))
                lines++
            }
            source++
            target++
        }
    }

    sub hash(^^ubyte string) -> uword {
        uword result = 5381
        while string^^ != 0 {
            result = result * 33 ^ string^^
            string++
        }
        return result
    }

    sub mix(uword value) {
        check = check * 5 + value
    }

    sub random() -> ubyte {
        state = state * 25173 + 13849
        return msb(state)
    }
}

; expected from: models.benchmarks.text
