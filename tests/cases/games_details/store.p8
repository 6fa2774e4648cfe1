; targets: nes megadrive c64-crt
; flags: --checks
; expected from: reading the program
; A cartridge stops itself at a store to const data, which its ROM would silently ignore.
%import textio

main {
    const ubyte[] speeds = [1, 2, 3]
    ubyte[3] copy

    sub put(^^ubyte at) { at^^ = 9 }

    sub start() {
        put(&copy)
        txt.print_ub(copy[0])
        put(&speeds)
        txt.print("missed")
    }
}
