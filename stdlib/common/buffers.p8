; Stacks and ring buffers of 256 bytes and of 8 KB.
%option ignore_unused
%import prog8_buffers
%import prog8_buffer_storage

stack {
    private const uword FIRST = 0

    ; Empties the stack.
    sub init() {
        reset()
    }

    private sub enter() -> ubyte {
        return 0
    }

    private sub leave(ubyte outer) {
    }

    private sub store(uword index, ubyte value) {
        @(buffer_ptr + index) = value
    }

    private sub fetch(uword index) -> ubyte {
        return @(buffer_ptr + index)
    }
}

ringbuffer {
    private const uword FIRST = 0

    ; Empties the buffer.
    sub init() {
        reset()
    }

    private sub enter() -> ubyte {
        return 0
    }

    private sub leave(ubyte outer) {
    }

    private sub store(uword index, ubyte value) {
        @(buffer_ptr + index) = value
    }

    private sub fetch(uword index) -> ubyte {
        return @(buffer_ptr + index)
    }
}
