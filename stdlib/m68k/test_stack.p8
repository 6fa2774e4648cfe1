; A check for values that are left on the CPU's stack.
%option ignore_unused
%import textio

test_stack {
    ; Prints the stack pointer on a line of its own, to compare between two calls.
    sub test() {
        txt.print("\nsp=")
        txt.print_l(stack_pointer())
        txt.nl()
    }

    private asmsub stack_pointer() -> long @D0 {
        %asm {{
            move.l  sp,d0
            rts
        }}
    }
}
