; Hands a failed check or assertion to poly8's 6502 simulator, which reads the variables and prints the call trace.
%option no_symbol_prefixing, ignore_unused

prog8_check {
    long @shared @nozp kind, left, right
    long @shared @nozp failed_line      ; keeps the calls for different lines from being merged

    sub fail(ubyte cause, pointer file, long line, long first, long second) {
        kind = cause
        left = first
        right = second
        failed_line = line
        stop()
    }

    alias fail_unsigned = fail
    alias fail_const = fail

    asmsub stop() {
        %asm {{
            brk
            rts
        }}
    }
}
