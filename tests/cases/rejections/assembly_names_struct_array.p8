; targets: c64
main {
    struct Shot { ubyte x, y }
    Shot[4] shots
    sub start() {
        %asm {{
            lda  p8v_shots          ; error: @nosplit
        }}
    }
}
