; targets: c64-mame
; SYS comes with BASIC banked in, so the launcher must bank it out before it jumps to `main`.
%import textio
%zeropage basicsafe
main $a100 {
    sub start() { txt.print("under basic") }
}

; expected from: working through the program
