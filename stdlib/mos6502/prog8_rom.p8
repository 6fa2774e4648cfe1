; Leaving a program that runs from ROM with no system beneath it.
%option no_symbol_prefixing, ignore_unused
%import prog8_sys
%import prog8_cpu

sys {
    %option merge

    ; Ends the program: the CPU then waits in a loop, with the status in A. Interrupts go on.
    asmsub exit(ubyte returnvalue @A) {
        %asm {{
            ldx  prog8_lib.orig_stackpointer
            txs
            jmp  p8_sys_startup.cleanup_at_exit
        }}
    }

    ; Starts the program again, as the reset button does.
    asmsub reset_system() {
        %asm {{
            jmp  prog8_entrypoint
        }}
    }
}

p8_sys_startup {
    %option merge

    ; Runs when `start` returns; a ROM has nothing to put back.
    asmsub cleanup_at_exit() {
        %asm {{
            rts
        }}
    }
}
