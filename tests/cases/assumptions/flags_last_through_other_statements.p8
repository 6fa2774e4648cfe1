; targets: c64 qemu68k
; Masking interrupts changes no flag, and the carry enters and leaves a sub.
%import textio
%zeropage basicsafe
main {
    ubyte @shared m = 128

    sub report() {
        if_cs txt.print("c") else txt.print("-")
    }

    sub nothing() {
    }

    sub start() {
        ubyte x = m
        x += m
        sys.set_irqd()
        sys.clear_irqd()
        if_cs txt.print("c")
        x = m - m
        sys.irqsafe_set_irqd()
        sys.irqsafe_clear_irqd()
        if_z txt.print("z")
        x = m
        sys.irqsafe_set_irqd()
        x = 0
        sys.irqsafe_clear_irqd()
        if_neg txt.print("n")
        txt.spc()

        x = m + m
        nothing()
        if_cs txt.print("c")
        txt.spc()
        sys.set_carry()
        report()
        txt.spc()
        sys.clear_carry()
        report()
        txt.nl()
    }
}

; expected from: working through the program
