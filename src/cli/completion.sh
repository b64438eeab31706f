# Bash completion for halolife and halolife-bench. It reads all words from the program's --help.
# shellcheck shell=bash

# The commands that a help lists, one on each line.
_halolife_commands() {
    sed -nE 's/^ {2,4}([a-z][a-z-]*)  .*/\1/p' <<<"$1"
}

# The options that a help lists, one on each line, each followed by the name of its value.
_halolife_options() {
    sed -nE 's/^ {2,6}(-h, )?(--[a-z-]+)([= ]([^ ]+))?.*/\2 \4/p' <<<"$1"
}

_halolife() {
    local -x COLUMNS=200 # so that no description starts on a line of its own
    local command=("${1/#\~\//$HOME/}") current=$2 option=$3 help word words value

    # Descend to the help of the innermost command. A board size stands for `run`.
    help=$("${command[@]}" --help 2>/dev/null)
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        words=$(_halolife_commands "$help")
        [[ $words && $word == [0-9]* ]] || grep -qxFe "$word" <<<"$words" || break
        command+=("$word")
        help=$("${command[@]}" --help 2>/dev/null)
    done

    # Bash splits --boundary=torus into three words.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    value=$(_halolife_options "$help" | awk -v name="$option" '$1 == name { print $2 }')
    if [[ $current == -* && (! $value || $value == \[*) ]]; then
        words="$(_halolife_options "$help" | cut -d' ' -f1) --help"
    else
        case $value in
        '') words=$(_halolife_commands "$help") ;;
        [a-z]*\|* | \{*) words=${value//[\{\},|]/ } ;;
        DIR) words= && compopt +o default -o dirnames ;;
        FILE | PROGRAM | LIST | CLUSTER) words= ;; # which leaves bash to complete a file's name
        *) words= && compopt +o default ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _halolife halolife halolife-bench
