; targets: c64-mame
; The handler, the library and the variables all lie under BASIC's ROM, and the program still returns to BASIC.
%import textio
%import floats
%zeropage basicsafe
main {
    sub start() {
        sys.set_irq(&late.tick)
        while late.ticks < 3 { }
        sys.restore_irq()
        float half = @(&level.data + 39999) as float / 2
        txt.print_f(half)
    }
}
level {
data:
    %asm {{
        .fill 40000, 7
    }}
}
late {
    ubyte @nozp ticks
    sub tick() -> bool {
        ticks++
        return true
    }
}

; expected from: working through the program
