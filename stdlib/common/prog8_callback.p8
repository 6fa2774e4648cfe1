; Calling a program's routine from the library. The 6502 has its own version, which uses registers.
%option ignore_unused

prog8_callback {
    ; Gives a byte to a routine, in cx16.r0L.
    sub give(pointer routine, ubyte value) {
        cx16.r0L = value
        void call(routine)
    }

    ; The byte that a routine returns.
    sub take(pointer routine) -> ubyte {
        return lsb(call(routine))
    }

    ; Whether a routine finds two values in order. It gets them in cx16.r0 and r1, and returns a bool.
    sub in_order(pointer routine, uword first, uword second) -> bool {
        cx16.r0 = first
        cx16.r1 = second
        return take(routine) != 0
    }
}
