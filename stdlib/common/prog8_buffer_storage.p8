; The memory of the large buffers of `buffers`.
%option ignore_unused

stack {
    %option merge
    pointer buffer_ptr = memory("buffers_stack", 8192, 0)
}

ringbuffer {
    %option merge
    pointer buffer_ptr = memory("buffers_ringbuffer", 8192, 0)
}
