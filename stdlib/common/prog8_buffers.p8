; The workings of `buffers`, which says where the large ones keep their bytes. Nothing checks for a full or empty one.
%option ignore_unused

smallringbuffer {
    ubyte[256] buffer
    ubyte fill
    ubyte head
    ubyte tail = 255

    ; Empties the buffer.
    sub init() {
        fill = 0
        head = 0
        tail = 255
    }

    ; The number of bytes stored.
    sub size() -> ubyte {
        return fill
    }

    ; The number of bytes that still fit.
    sub free() -> ubyte {
        return 255 - fill
    }

    ; Whether nothing is stored.
    sub isempty() -> bool {
        return fill == 0
    }

    ; Whether a word no longer fits.
    sub isfull() -> bool {
        return fill >= 254
    }

    ; Stores a byte.
    sub put(ubyte value) {
        buffer[head] = value
        head++
        fill++
    }

    ; Stores a word.
    sub putw(uword value) {
        put(lsb(value))
        put(msb(value))
    }

    ; Takes the oldest byte.
    sub get() -> ubyte {
        fill--
        tail++
        return buffer[tail]
    }

    ; Takes the oldest word.
    sub getw() -> uword {
        ubyte low = get()
        return mkword(get(), low)
    }
}

smallstack {
    ubyte[256] buffer
    ubyte sp = 255

    ; Empties the stack.
    sub init() {
        sp = 255
    }

    ; The number of bytes stored.
    sub size() -> ubyte {
        return 255 - sp
    }

    ; The number of bytes that still fit.
    sub free() -> ubyte {
        return sp
    }

    ; Whether nothing is stored.
    sub isempty() -> bool {
        return sp == 255
    }

    ; Whether a word no longer fits.
    sub isfull() -> bool {
        return sp < 2
    }

    ; Pushes a byte.
    sub push_b(ubyte value) {
        buffer[sp] = value
        sp--
    }

    ; Pushes a word, low byte first.
    sub push_w(uword value) {
        push_b(lsb(value))
        push_b(msb(value))
    }

    ; Pops a byte.
    sub pop_b() -> ubyte {
        sp++
        return buffer[sp]
    }

    ; Pops a word.
    sub pop_w() -> uword {
        ubyte high = pop_b()
        return mkword(high, pop_b())
    }
}

stack {
    %option merge

    uword sp = 8191

    private sub reset() {
        sp = 8191
    }

    ; The number of bytes stored.
    sub size() -> uword {
        return 8191 - sp
    }

    ; The number of bytes that still fit.
    sub free() -> uword {
        return sp
    }

    ; Whether nothing is stored.
    sub isempty() -> bool {
        return sp == 8191
    }

    ; Whether a word no longer fits.
    sub isfull() -> bool {
        return sp < 2
    }

    ; Pushes a byte.
    sub push_b(ubyte value) {
        store(sp, value)
        sp--
    }

    ; Pushes a word, low byte first.
    sub push_w(uword value) {
        push_b(lsb(value))
        push_b(msb(value))
    }

    ; Pops a byte.
    sub pop_b() -> ubyte {
        sp++
        return fetch(sp)
    }

    ; Pops a word.
    sub pop_w() -> uword {
        ubyte high = pop_b()
        return mkword(high, pop_b())
    }
}

ringbuffer {
    %option merge

    uword fill
    uword head
    uword tail = 8191

    private sub reset() {
        fill = 0
        head = 0
        tail = 8191
    }

    ; The number of bytes stored.
    sub size() -> uword {
        return fill
    }

    ; The number of bytes that still fit.
    sub free() -> uword {
        return 8191 - fill
    }

    ; Whether nothing is stored.
    sub isempty() -> bool {
        return fill == 0
    }

    ; Whether a word no longer fits.
    sub isfull() -> bool {
        return fill >= 8190
    }

    ; Moves the writing position on by one.
    sub inc_head() {
        head = (head + 1) & 8191
    }

    ; Moves the reading position on by one.
    sub inc_tail() {
        tail = (tail + 1) & 8191
    }

    ; Stores a byte.
    sub put(ubyte value) {
        store(head, value)
        inc_head()
        fill++
    }

    ; Stores a word.
    sub putw(uword value) {
        put(lsb(value))
        put(msb(value))
    }

    ; Takes the oldest byte.
    sub get() -> ubyte {
        fill--
        inc_tail()
        return fetch(tail)
    }

    ; Takes the oldest word.
    sub getw() -> uword {
        ubyte low = get()
        return mkword(get(), low)
    }
}
