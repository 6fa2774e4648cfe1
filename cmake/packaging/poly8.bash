# Bash completion for poly8. Verbs, options, targets and passes all come from the binary itself.
_poly8() {
    local poly8=$1 word=$2 previous=$3 help choices
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        choices=$("$poly8" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    elif [[ $previous == -target || $previous == --target ]]; then
        choices=$("$poly8" --help | sed -n 's/^Targets://; T; s/ or a .*//; s/,//g; p')
    elif [[ $previous == --emit ]]; then
        # The passes are those of the target, if the line names one.
        local at target=virtual
        for at in "${!COMP_WORDS[@]}"; do
            [[ ${COMP_WORDS[at]} == --target ]] && target=${COMP_WORDS[at + 1]}
        done
        choices="ast lower ir passes $("$poly8" check --target "$target" --emit passes 2>/dev/null | awk '/^  / { print $1 }')"
    else
        if [[ ${COMP_WORDS[1]} == [-./]* || ${COMP_WORDS[1]} == *.p8 ]]; then
            help=$("$poly8" -help | sed 's/--/-/g')
        else
            help=$("$poly8" "${COMP_WORDS[1]}" --help 2>/dev/null)
        fi
        if [[ $word == -* ]]; then
            choices=$(sed -n 's/^  \(-[^ ]*\).*/\1/; T; s/,/ /g; s/^-O$/-O0 -O1 -O2 -Os/; p' <<<"$help")
        else
            choices=$(awk -v option="$previous" '$1 == option && $2 ~ /\|/ { gsub(/\|/, " ", $2); print $2 }' <<<"$help")
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _poly8 poly8
