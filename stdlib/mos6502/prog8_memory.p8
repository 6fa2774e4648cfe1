; Filling, copying and comparing memory, a page at a time so that the index stays in a register.
%option no_symbol_prefixing, ignore_unused

sys {
    %option merge

    ; Copies `count` bytes; the areas should not overlap.
    asmsub memcopy(uword source @R0 @holds(count), uword target @R1 @holds(count), uword count @AY) clobbers(A,X,Y) {
        ubyte index = 0
        repeat msb(count) {
            do {
                target[index] = source[index]
                index++
            } until index == 0
            source += 256
            target += 256
        }
        index = lsb(count)
        while index != 0 {
            index--
            target[index] = source[index]
        }
    }

    ; Fills `numbytes` bytes with a value.
    asmsub memset(uword mem @R0 @holds(numbytes), uword numbytes @R1, ubyte value @A) clobbers(A,X,Y) {
        ubyte index = 0
        repeat msb(numbytes) {
            do {
                mem[index] = value
                index++
            } until index == 0
            mem += 256
        }
        repeat lsb(numbytes) {
            mem[index] = value
            index++
        }
    }

    ; Fills `numwords` words with a value.
    asmsub memsetw(uword mem @R0 @holds(numwords * 2) @filled(value), uword numwords @R1,
                   uword value @AY) clobbers(A,X,Y) {
        ubyte index = 0
        numwords *= 2
        repeat msb(numwords) {
            do {
                mem[index] = lsb(value)
                index++
                mem[index] = msb(value)
                index++
            } until index == 0
            mem += 256
        }
        while index != lsb(numwords) {
            mem[index] = lsb(value)
            index++
            mem[index] = msb(value)
            index++
        }
    }

    ; Compares two areas as unsigned bytes: -1, 0 or 1 as the first sorts before, with or after the second.
    asmsub memcmp(uword address1 @R0 @holds(size), uword address2 @R1 @holds(size), uword size @AY) -> byte @A {
        ubyte index = 0
        ubyte pages = msb(size)
        while index != lsb(size) or pages != 0 {
            ubyte first = address1[index]
            if first != address2[index]
                return if first < address2[index] then -1 else 1
            index++
            if index == 0 {
                address1 += 256
                address2 += 256
                pages--
            }
        }
        return 0
    }
}
