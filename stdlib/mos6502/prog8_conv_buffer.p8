; Where `conv` puts its text. As an array without a value, it takes no room in the image.
%option no_symbol_prefixing, ignore_unused

conv {
    %option merge

    ubyte[17] @scratch string_out
}
