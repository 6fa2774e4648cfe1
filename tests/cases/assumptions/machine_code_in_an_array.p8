; targets: c64
; Machine code that the program patches or copies reads and writes the variables whose addresses it holds.
%import textio
%zeropage basicsafe
main {
    ubyte counter
    ubyte source
    ubyte target
    ubyte far
    ubyte[] bump = [$ee, 0, 0, $60]                 ; inc counter / rts
    ubyte[] move = [$ad, 0, 0, $8d, 0, 0, $60]      ; lda source / sta target / rts

    sub start() {
        bump[1] = lsb(&counter)
        bump[2] = msb(&counter)
        repeat 2
            void call(&bump)
        txt.print_ub(counter)
        txt.spc()

        pokew(&move + 1, &source)
        pokew(&move + 4, &target)
        uword copy = memory("copy", 8, 1)
        sys.memcopy(&move, copy, 7)
        source = 7
        void call(copy)
        source = 0
        txt.print_ub(target)
        txt.spc()

        far = 4
        @($033c) = $ee
        pokew($033d, &far)
        @($033f) = $60
        void call($033c)
        txt.print_ub(far)
        txt.nl()
    }
}

; expected from: working through the program, with the 6502's instruction set
