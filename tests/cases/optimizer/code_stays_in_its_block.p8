; targets: virtual c64
; The code of a block that has an address is not inlined into another, which has no room for it here.
%import textio
%zeropage basicsafe

gap $0900 {
    %option force_output
    ubyte[] marker = [1, 2, 3]
}

main $1000 {
    ubyte @shared count = 3

    sub start() {
        uword total = 0
        unroll 40 {
            total += count
            txt.chrout('.')
        }
        txt.print_uw(total)
        txt.nl()
    }
}

; expected from: working through the program
