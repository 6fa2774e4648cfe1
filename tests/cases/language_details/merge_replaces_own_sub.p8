; targets: virtual c64 qemu68k
; A merged part replaces a sub of the same signature, in the program's own blocks too.
%import textio
%zeropage basicsafe

greeter {
    %option merge
    sub greet(ubyte times) { txt.print("merged\n") }
}

greeter {
    sub greet(ubyte times) { txt.print("original\n") }
}

main {
    sub start() {
        greeter.greet(1)
    }
}

; expected from: working through the program
