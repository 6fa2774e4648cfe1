; Where `conv` puts its text.
%option no_symbol_prefixing, ignore_unused

conv {
    %option merge

    str @scratch string_out = "?" * 16
}
