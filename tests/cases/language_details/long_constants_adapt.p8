; targets: virtual c64 qemu68k
; In a calculation a `const long` has the smallest type that holds it, like a constant with no type.
%import fmt
%zeropage basicsafe

main {
    const long MATRIX = $1b000
    const long SMALL = 100

    sub start() {
        ubyte column = 200
        uword offset = (MATRIX & $ffff) + column
        fmt.line(offset)
        fmt.line(column + SMALL)
        fmt.line(column + (SMALL as long))
        fmt.line(column + MATRIX)
        var copy = SMALL
        fmt.line(sizeof(copy) + sizeof(SMALL))
    }
}

; expected from: working through the program
