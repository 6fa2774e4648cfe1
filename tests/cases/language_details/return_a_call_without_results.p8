; targets: virtual c64 qemu68k
; `return f()` forwards no results as it does several. The call comes before what is deferred.
%import textio
%zeropage basicsafe

main {
    sub leave() {
        defer txt.print("deferred\n")
        return txt.print("called\n")
    }

    sub start() {
        leave()
    }
}

; expected from: working through the program
