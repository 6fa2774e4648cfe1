; The status flags and the program's extent. The compiler replaces every call of these by its own operation, so the
; bodies serve only assembly.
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
    asmsub progstart() -> pointer @A0 {
        return progstart()
    }

    ; The first address after the program, its variables and its memory slabs.
    asmsub progend() -> pointer @A0 {
        return progend()
    }
}
