; Printing floats, on a machine that has no KERNAL.
%option enable_floats, no_symbol_prefixing, ignore_unused

floats {
    %option merge

    ; Prints a value as `tostr` writes it. The program must import textio.
    asmsub print(float value @FAC1) clobbers(A,X,Y) {
        txt.print(tostr(value))
    }
}
