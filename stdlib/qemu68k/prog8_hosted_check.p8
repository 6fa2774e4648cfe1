; Hands a failed check or assertion to poly8's 68000 simulator, which reads the registers and prints the call trace.
%option no_symbol_prefixing, ignore_unused

prog8_check {
    long @shared failed_line      ; keeps the calls for different lines from being merged

    sub fail(ubyte cause, pointer file, long line, long first, long second) {
        failed_line = line
        stop(cause, first, second)
    }

    alias fail_unsigned = fail
    alias fail_const = fail

    asmsub stop(long kind @D0, long left @D1, long right @D2) {
        %asm {{
            illegal
            rts
        }}
    }
}
