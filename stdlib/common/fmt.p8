; Prints a value of any type. A program adds its own types with `case fmt.show(Enemy enemy) { ... }`.
%option ignore_unused
%import textio

fmt {
    ; Prints a value: a number in decimal, a `pointer` in hexadecimal, a bool as a word, a string as it is, and an array
    ; as `[1, 2, 3]`.
    overload show(T value) generic(T)

    case show(bool value) { txt.print_bool(value) }
    case show(ubyte value) { txt.print_ub(value) }
    case show(byte value) { txt.print_b(value) }
    case show(uword value) { txt.print_uw(value) }
    case show(word value) { txt.print_w(value) }
    case show(long value) { txt.print_l(value) }
    case show(ulong value) { txt.print_ul(value) }
    case show(str text) { txt.print(text) }

    ; Only a program that imports `floats` has a float to show.
    case show(float value) { floats.print(value) }

    case show(pointer address) {
        if sizeof(address) == 2
            txt.print_uwhex(address as uword, true)
        else
            txt.print_ulhex(address as long, true)
    }

    case show(T[] values) generic(T) requires(show(T)) {
        bool follows
        txt.chrout('[')
        for value in values {
            if follows
                txt.print(", ")
            follows = true
            show(value)
        }
        txt.chrout(']')
    }

    ; Prints a value and ends the line.
    sub line(T value) generic(T) requires(show(T)) {
        show(value)
        txt.nl()
    }

    ; Prints `label: value` and ends the line.
    sub labelled(str label, T value) generic(T) requires(show(T)) {
        txt.print(label)
        txt.print(": ")
        line(value)
    }
}
