main {
    sub start() {
        pointer @shared first = &data
    }
data:
    %asmbinary "no-such-file.bin"   ; error: no-such-file.bin
}
