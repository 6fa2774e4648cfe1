# Bash completion for poly8. Verbs, options and targets all come from the binary's own help.
_poly8() {
    local poly8=$1 word=$2 previous=$3 help choices
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        choices=$("$poly8" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    elif [[ $previous == -target || $previous == --target ]]; then
        choices=$("$poly8" --help | sed -n 's/^Targets://; T; s/ or a .*//; s/,//g; p')
    else
        if [[ ${COMP_WORDS[1]} == [-./]* || ${COMP_WORDS[1]} == *.p8 ]]; then
            help=$("$poly8" -help | sed 's/--/-/g')
        else
            help=$("$poly8" "${COMP_WORDS[1]}" --help 2>/dev/null)
        fi
        if [[ $word == -* ]]; then
            choices=$(sed -n 's/^  \(-[^ ]*\).*/\1/; T; s/,/ /g; s/^-O$/-O0 -O2 -Os/; p' <<<"$help")
        else
            choices=$(awk -v option="$previous" '$1 == option && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }' <<<"$help")
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _poly8 poly8
