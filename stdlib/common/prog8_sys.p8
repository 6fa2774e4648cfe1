; The part of `sys` and `cx16` that is the same on every machine. A machine's syslib imports this.
%option no_symbol_prefixing, ignore_unused
%import prog8_flags
%import prog8_memory
%import prog8_registers

sys {
    %option merge

    const ubyte SIZEOF_BOOL = 1
    const ubyte SIZEOF_BYTE = 1
    const ubyte SIZEOF_UBYTE = 1
    const ubyte SIZEOF_WORD = 2
    const ubyte SIZEOF_UWORD = 2
    const ubyte SIZEOF_LONG = 4
    const ubyte SIZEOF_POINTER = sizeof(^^ubyte)
    const ubyte SIZEOF_FLOAT = sizeof(float)
    const byte MIN_BYTE = -128
    const byte MAX_BYTE = 127
    const ubyte MIN_UBYTE = 0
    const ubyte MAX_UBYTE = 255
    const word MIN_WORD = -32768
    const word MAX_WORD = 32767
    const uword MIN_UWORD = 0
    const uword MAX_UWORD = 65535
    const long MIN_LONG = -2147483647 - 1
    const long MAX_LONG = 2147483647
}
