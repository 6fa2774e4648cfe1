; The status flags and the program's extent. The compiler replaces every call of these by its own operation, so the
; bodies only give them a type.
%option no_symbol_prefixing, ignore_unused

sys {
    %option merge

    ; Sets the carry flag.
    sub set_carry() {
    }

    ; Clears the carry flag.
    sub clear_carry() {
    }

    ; The status flags, laid out as on the 6502.
    sub read_flags() -> ubyte {
        return 0
    }

    ; The first address of the program.
    sub progstart() -> pointer {
        return 0
    }

    ; The first address after the program, its variables and its memory slabs.
    sub progend() -> pointer {
        return 0
    }
}
