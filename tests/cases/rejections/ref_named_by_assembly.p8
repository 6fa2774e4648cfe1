; targets: c64
main {
    ubyte lives

    sub show(ref ubyte count) {
        %asm {{
            lda  p8v_count    ; error: assembly cannot name
        }}
    }

    sub start() { show(lives) }
}
