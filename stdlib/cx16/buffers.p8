; Stacks and ring buffers of 256 bytes, and of 8 KB in a bank of high RAM.
%option ignore_unused
%import prog8_buffers

stack {
    ubyte bank

    ; Empties the stack and gives it a RAM bank.
    sub init(ubyte rambank) {
        bank = rambank
        reset()
    }

    private sub store(uword index, ubyte value) {
        prog8_banked.store(bank, index, value)
    }

    private sub fetch(uword index) -> ubyte {
        return prog8_banked.fetch(bank, index)
    }
}

ringbuffer {
    ubyte bank

    ; Empties the buffer and gives it a RAM bank.
    sub init(ubyte rambank) {
        bank = rambank
        reset()
    }

    private sub store(uword index, ubyte value) {
        prog8_banked.store(bank, index, value)
    }

    private sub fetch(uword index) -> ubyte {
        return prog8_banked.fetch(bank, index)
    }
}

prog8_banked {
    ; Writes a byte of a RAM bank, leaving the current bank selected.
    sub store(ubyte bank, uword index, ubyte value) {
        ubyte current = cx16.getrambank()
        cx16.rambank(bank)
        @($a000 + index) = value
        cx16.rambank(current)
    }

    ; Reads a byte of a RAM bank, leaving the current bank selected.
    sub fetch(ubyte bank, uword index) -> ubyte {
        ubyte current = cx16.getrambank()
        cx16.rambank(bank)
        ubyte value = @($a000 + index)
        cx16.rambank(current)
        return value
    }
}
