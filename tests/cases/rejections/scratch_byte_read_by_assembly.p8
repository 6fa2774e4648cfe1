; targets: c64
main {
    &ubyte lives = $02      ; error: P8ZP_SCRATCH_B1

    sub start() {
        lives = 3
        %asm {{
            lda  p8v_lives
        }}
    }
}
