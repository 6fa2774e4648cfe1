; targets: virtual c64 qemu68k
; Memory takes a byte of either sign, and so does the target of an inversion.
%import fmt
%zeropage basicsafe

main {
    sub start() {
        pointer cell = memory("cell", 2, 0)
        byte signed = 42
        signed = ~signed
        @(cell) = -100
        @(cell + 1) = signed
        fmt.line(signed)
        fmt.line(@(cell))
        fmt.line(@(cell + 1))
    }
}

; expected from: working through the program
