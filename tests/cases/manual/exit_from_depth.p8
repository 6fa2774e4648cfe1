; targets: virtual virtual32 c64 qemu68k
; sys.exit ends the program from any depth, after the defers of its own sub.
%import textio
%zeropage basicsafe

main {
    sub start() {
        defer txt.print("never")
        outer()
        txt.print("never")
    }

    sub outer() {
        repeat 3 inner()
    }

    sub inner() {
        defer txt.print("deferred\n")
        txt.print("leaving ")
        sys.exit(0)
    }
}

; expected from: working through the program
