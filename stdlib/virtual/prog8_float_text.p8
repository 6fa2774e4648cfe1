; Floats to text and back, by the host.
%option enable_floats, no_symbol_prefixing, ignore_unused
%import prog8_host

floats {
    %option merge

    private ubyte[25] text

    ; A value as decimal text, in a buffer that the next call overwrites.
    sub tostr(float value) -> str {
        prog8_host.format_float(value, &text)
        return &text
    }

    ; The number at the start of a text, such as -1.5e3, or 0 if there is none. Spaces are passed over.
    sub parse(str value) -> float {
        return prog8_host.parse_float(value)
    }
}
