; targets: c64-mame
; A small program with no start-up of the system still reads back what it stored under BASIC's ROM.
%import textio
%zeropage basicsafe
%option no_sysinit
main {
    &ubyte[4] cells = $b000
    sub start() {
        for ubyte i in 0 to 3  cells[i] = i + 1
        for i in 0 to 3  txt.print_ub(cells[i])
    }
}

; expected from: working through the program
