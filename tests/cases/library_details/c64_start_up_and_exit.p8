; targets: c64
; The keys, the top of memory and the registers, after the start-up and after the exit's own routine.
%import textio
%zeropage basicsafe

main {
    ubyte @shared registers = 1

    sub start() {
        show()
        %asm {{
            ldx  #1
            ldy  #2
            sec
            jsr  p8_sys_startup.cleanup_at_exit
            stx  P8ZP_SCRATCH_B1
            sty  P8ZP_SCRATCH_REG
            adc  P8ZP_SCRATCH_B1
            adc  P8ZP_SCRATCH_REG
            sta  p8b_main.p8v_registers
        }}
        show()
        txt.print_ub(registers)
        txt.nl()

        ; Assembly can call what the start-up code has pasted.
        %asm {{
            jsr  p8_sys_startup.init_system
            jsr  p8_sys_startup.init_system_phase2
        }}
        show()
    }

    sub show() {
        txt.print_ubhex(@(650), false)
        txt.print_ubhex(@(657), false)
        txt.print_ubhex(@(644), false)
        txt.print_ubhex(c64.getbanks(), false)
        txt.nl()
    }
}

; expected from: Prog8
