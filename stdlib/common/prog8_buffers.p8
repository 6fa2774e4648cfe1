; The workings of `buffers`. Nothing checks for a full or empty one. For the large ones, `buffers` has the position of
; the FIRST byte, and `store` and `fetch`, which work between `enter` and `leave`.
%option ignore_unused

smallringbuffer {
    ubyte[256] buffer
    ubyte fill
    ubyte head
    ubyte tail = 255

    ; Empties the buffer.
    inline sub init() {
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
    inline sub init() {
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
        buffer[sp] = lsb(value)
        sp--
        buffer[sp] = msb(value)
        sp--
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

    private const uword LAST = FIRST + 8191

    uword sp = LAST

    private sub reset() {
        sp = LAST
    }

    ; The number of bytes stored.
    inline sub size() -> uword {
        return LAST - sp
    }

    ; The number of bytes that still fit.
    inline sub free() -> uword {
        return sp - FIRST
    }

    ; Whether nothing is stored.
    inline sub isempty() -> bool {
        return sp == LAST
    }

    ; Whether a word no longer fits.
    inline sub isfull() -> bool {
        return sp <= FIRST or sp > LAST
    }

    ; Pushes a byte.
    sub push_b(ubyte value) {
        ubyte outer = enter()
        store(sp, value)
        sp--
        leave(outer)
    }

    ; Pushes a word, low byte first.
    sub push_w(uword value) {
        ubyte outer = enter()
        sp -= 2
        store(sp + 2, lsb(value))
        store(sp + 1, msb(value))
        leave(outer)
    }

    ; Pops a byte.
    sub pop_b() -> ubyte {
        ubyte outer = enter()
        sp++
        ubyte value = fetch(sp)
        leave(outer)
        return value
    }

    ; Pops a word.
    sub pop_w() -> uword {
        ubyte outer = enter()
        ubyte high = fetch(sp + 1)
        ubyte low = fetch(sp + 2)
        leave(outer)
        sp += 2
        return mkword(high, low)
    }
}

ringbuffer {
    %option merge

    private const uword LAST = FIRST + 8191

    uword fill
    uword head = FIRST
    uword tail = LAST

    private sub reset() {
        fill = 0
        head = FIRST
        tail = LAST
    }

    ; The number of bytes stored.
    inline sub size() -> uword {
        return fill
    }

    ; The number of bytes that still fit.
    inline sub free() -> uword {
        return 8192 - fill
    }

    ; Whether nothing is stored.
    inline sub isempty() -> bool {
        return fill == 0
    }

    ; Whether a word no longer fits.
    sub isfull() -> bool {
        return fill >= 8191
    }

    ; Moves the writing position on by one.
    sub inc_head() {
        head++
        if msb(head) > msb(LAST)
            head = FIRST
    }

    ; Moves the reading position on by one.
    sub inc_tail() {
        tail++
        if msb(tail) > msb(LAST)
            tail = FIRST
    }

    ; Stores a byte.
    sub put(ubyte value) {
        ubyte outer = enter()
        store(head, value)
        leave(outer)
        inc_head()
        fill++
    }

    ; Stores a word.
    sub putw(uword value) {
        ubyte outer = enter()
        store(head, lsb(value))
        inc_head()
        store(head, msb(value))
        leave(outer)
        inc_head()
        fill += 2
    }

    ; Takes the oldest byte.
    sub get() -> ubyte {
        fill--
        inc_tail()
        ubyte outer = enter()
        ubyte value = fetch(tail)
        leave(outer)
        return value
    }

    ; Takes the oldest word.
    sub getw() -> uword {
        fill -= 2
        inc_tail()
        ubyte outer = enter()
        ubyte low = fetch(tail)
        inc_tail()
        ubyte high = fetch(tail)
        leave(outer)
        return mkword(high, low)
    }
}
