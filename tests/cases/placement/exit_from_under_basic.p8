; targets: c64-mame
; sys.exit is called from under BASIC's ROM, in a program that leaves the machine as it found it.
%import textio
%zeropage basicsafe
%option no_sysinit
main {
    sub start() { late.leave(@(&level.data + 5)) }
}
level {
data:
    %asm {{
        .fill 41000, 9
    }}
}
late {
    sub leave(ubyte code) {
        txt.print_ub(code)
        sys.exit(code)
    }
}

; expected from: working through the program
