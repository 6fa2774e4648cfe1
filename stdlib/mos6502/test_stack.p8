; A check for values that are left on the CPU's stack.
%option ignore_unused
%import textio

test_stack {
    ; Prints the stack pointer between two rules, to compare between two calls.
    sub test() {
        rule()
        txt.print("sp=")
        txt.print_ub(stack_pointer())
        rule()
    }

    private sub rule() {
        txt.print("\n------------\n")
    }

    private asmsub stack_pointer() -> ubyte @X {
        %asm {{
            tsx
            rts
        }}
    }
}
