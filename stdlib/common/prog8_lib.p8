; Every program imports this module.
%option no_symbol_prefixing, ignore_unused
%import prog8_helpers

prog8_lib {
    ; The square root, rounded down.
    sub square_root_word(uword value) -> ubyte {
        uword root
        uword weight = $4000
        repeat 8 {
            uword trial = root | weight
            root >>= 1
            if value >= trial {
                value -= trial
                root |= weight
            }
            weight >>= 2
        }
        return lsb(root)
    }
}
