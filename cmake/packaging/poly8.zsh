#compdef poly8
# Zsh completion for poly8. Verbs, options, targets and passes all come from the binary itself.
local -a choices
if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    choices=(${(f)"$($words[1] --help | sed -n 's/^  \([a-z]*\)  */\1:/p')"})
    _describe verb choices
elif [[ $words[CURRENT-1] == (-|--)target ]]; then
    compadd -- $($words[1] --help | sed -n 's/^Targets://; T; s/ or a .*//; s/,//g; p')
    _files -g '*.properties'
elif [[ $words[CURRENT-1] == --emit ]]; then
    # The passes are those of the target, if the line names one.
    local at=${words[(I)--target]} target=virtual
    ((at)) && target=$words[at+1]
    compadd -- ast lower ir passes $($words[1] check --target $target --emit passes 2>/dev/null | awk '/^  / { print $1 }')
elif [[ $PREFIX == -* ]]; then
    local help
    if [[ $words[2] == (-*|*[./]*) ]]; then
        help=$($words[1] -help | sed 's/--/-/g')
    else
        help=$($words[1] $words[2] --help 2>/dev/null)
    fi
    compadd -- $(sed -n 's/^  \(-[^ ]*\).*/\1/; T; s/,/ /g; s/^-O$/-O0 -O1 -O2 -Os/; p' <<<$help)
else
    _files
fi
