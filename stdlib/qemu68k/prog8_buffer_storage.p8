; The memory of the large buffers of `buffers`. Programs expect a uword here, so it lies in the free RAM below $10000.
%option ignore_unused

stack {
    %option merge
    private const uword P8_MEMORY_FIRST = $8000
    private const uword P8_MEMORY_LAST = $9fff
    uword buffer_ptr = P8_MEMORY_FIRST
}

ringbuffer {
    %option merge
    private const uword P8_MEMORY_FIRST = $a000
    private const uword P8_MEMORY_LAST = $bfff
    uword buffer_ptr = P8_MEMORY_FIRST
}
