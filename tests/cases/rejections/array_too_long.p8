; targets: virtual c64
; The limit is higher where addresses have 32 bits.
main {
    ubyte[257] values       ; error: 256

    sub start() {
        values[0] = 1
    }
}
