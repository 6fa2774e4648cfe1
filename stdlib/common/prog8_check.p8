; Reports a failed check or assertion on a real CPU. The compiler imports this module when it compiles them.
%option no_symbol_prefixing, ignore_unused
%import textio
%import prog8_check_screen

prog8_check {
    private const ubyte BOUNDS = 0
    private const ubyte NULL_POINTER = 1
    private const ubyte DIVISION_BY_ZERO = 2
    private const ubyte UNEQUAL_NUMBERS = 4
    private const ubyte UNEQUAL_BOOLS = 5
    private const ubyte FAILURE_STATUS = 70

    ; Prints the place and the cause, and ends the program. The file's name is ASCII.
    sub fail(ubyte cause, pointer file, long line, long first, long second) {
        print_place(file, line)
        when cause {
            BOUNDS -> {
                txt.print("index ")
                txt.print_l(first)
                txt.print(" is out of bounds for length ")
                txt.print_l(second)
            }
            NULL_POINTER -> txt.print("null pointer")
            DIVISION_BY_ZERO -> txt.print("division by zero")
            UNEQUAL_NUMBERS, UNEQUAL_BOOLS -> {
                txt.print("assertion failed: got ")
                print_value(cause, first)
                txt.print(", expected ")
                print_value(cause, second)
            }
            else -> txt.print("assertion failed")
        }
        finish()
    }

    ; These two are apart, so that other programs need not hold them.
    sub fail_unsigned(ubyte cause, pointer file, long line, long first, long second) {
        print_place(file, line)
        txt.print("assertion failed: got ")
        txt.print_ul(first as ulong)
        txt.print(", expected ")
        txt.print_ul(second as ulong)
        finish()
    }

    sub fail_const(ubyte cause, pointer file, long line, long first, long second) {
        print_place(file, line)
        txt.print("store to const data")
        finish()
    }

    private inline sub print_place(pointer file, long line) {
        reclaim_screen()
        txt.nl()
        print_ascii(file)
        txt.chrout(':')
        txt.print_l(line)
        txt.print(": error: ")
    }

    private inline sub finish() {
        txt.nl()
        sys.exit(FAILURE_STATUS)
    }

    private sub print_value(ubyte cause, long value) {
        if cause == UNEQUAL_BOOLS
            txt.print_bool(value != 0)
        else
            txt.print_l(value)
    }

    private sub print_ascii(pointer text) {
        while @(text) != 0 {
            ubyte character = @(text)
            if character in iso:'a' to iso:'z'
                character = character - iso:'a' + 'a'
            else if character in iso:'A' to iso:'Z'
                character = character - iso:'A' + 'A'
            txt.chrout(character)
            text++
        }
    }
}
