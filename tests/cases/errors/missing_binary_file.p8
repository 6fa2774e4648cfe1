main {
    sub start() {
        cx16.r0 = &data
    }
data:
    %asmbinary "no-such-file.bin"   ; error: no-such-file.bin
}
