; Stacks and ring buffers of 256 bytes, and of 8 KB in a bank of high RAM. Address 0 selects the bank.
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
        ubyte outer = @(0)
        @(0) = bank
        return outer
    }

    private sub leave(ubyte outer) {
        @(0) = outer
    }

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
        ubyte outer = @(0)
        @(0) = bank
        return outer
    }

    private sub leave(ubyte outer) {
        @(0) = outer
    }

    private alias store = poke
    private alias fetch = peek
}
