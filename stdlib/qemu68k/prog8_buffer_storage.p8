; The memory of the large buffers of `buffers`. Programs expect a uword here, so it lies in the free RAM below $10000.
%option ignore_unused

stack {
    %option merge
    uword buffer_ptr = $8000
}

ringbuffer {
    %option merge
    uword buffer_ptr = $a000
}
