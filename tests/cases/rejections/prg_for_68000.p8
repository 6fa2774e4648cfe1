; targets: qemu68k
%output prg    ; error: no such output type
main {
    sub start() {
    }
}
