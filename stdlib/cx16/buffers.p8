; Stacks and ring buffers of 256 bytes, and of 8 KB in a bank of high RAM.
%option ignore_unused
%import prog8_buffers

stack {
    private const uword FIRST = $a000

    ubyte bank

    ; Empties the stack and gives it a RAM bank.
    sub init(ubyte rambank) {
        bank = rambank
        reset()
    }

    private sub enter() -> ubyte {
        ubyte outer = cx16.getrambank()
        cx16.rambank(bank)
        return outer
    }

    private alias leave = cx16.rambank
    private alias store = poke
    private alias fetch = peek
}

ringbuffer {
    private const uword FIRST = $a000

    ubyte bank

    ; Empties the buffer and gives it a RAM bank.
    sub init(ubyte rambank) {
        bank = rambank
        reset()
    }

    private sub enter() -> ubyte {
        ubyte outer = cx16.getrambank()
        cx16.rambank(bank)
        return outer
    }

    private alias leave = cx16.rambank
    private alias store = poke
    private alias fetch = peek
}
