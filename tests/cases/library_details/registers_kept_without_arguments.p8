; targets: c64 cx16
; A library asmsub keeps the registers that it does not clobber, also if it takes and gives nothing.
%import textio

main {
    ubyte @shared kept

    sub start() {
        %asm {{
            ldx  #42
            jsr  cx16.save_virtual_registers
            jsr  cx16.restore_virtual_registers
            jsr  sys.restore_irq
            stx  p8b_main.p8v_kept
        }}
        txt.print_ub(kept)
    }
}

; expected from: Prog8
