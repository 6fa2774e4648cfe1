; targets: virtual
main {
    sub start() {
        %asm {{ nop }}      ; error: assembly
    }
}
