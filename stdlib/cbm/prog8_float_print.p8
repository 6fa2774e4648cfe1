; Printing floats through the KERNAL, which needs no textio.
%option enable_floats, no_symbol_prefixing, ignore_unused

floats {
    %option merge

    ; Prints a value as `tostr` writes it.
    asmsub print(float value @FAC1) clobbers(A,X,Y) {
        ^^ubyte next = tostr(value)
        do {
            cbm.CHROUT(@(next))
            next++
        } until @(next) == 0
    }
}
