; targets: megadrive
%address $9000    ; error: vectors
main {
    sub start() {
    }
}
