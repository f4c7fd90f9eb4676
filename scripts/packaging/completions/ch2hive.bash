# shellcheck shell=bash
# Completes ch2hive's commands and flags. The binary is told only the command's name: given a half-typed line
# with "--" in it, urfave/cli would run the command instead of completing it.
_ch2hive() {
	local words
	if ((COMP_CWORD == 1)); then
		words=$("$1" --generate-bash-completion 2>/dev/null)
	elif [[ $2 = -* && ${COMP_WORDS[1]} != -* ]]; then
		words=$("$1" "${COMP_WORDS[1]}" - --generate-bash-completion 2>/dev/null)
	fi
	mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$2")
}
complete -o default -F _ch2hive ch2hive
