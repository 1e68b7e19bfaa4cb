# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Bash completion for pwrread. Commands, options and views are read from the reader's own help.

# _pwrread_section HEADING: of the help on standard input, the names listed there.
_pwrread_section() {
	sed -n "/^$1/,/^\$/s/^  \([a-z][^ ]*\).*/\1/p"
}

_pwrread_offer() {
	mapfile -t COMPREPLY < <(compgen "${@:2}" -- "$1")
}

_pwrread() {
	local reader=${1/#\~/$HOME} word=$2 previous=$3 command=() help entry i

	COMPREPLY=()
	for ((i = 1; i < COMP_CWORD; i++)); do
		[ "${COMP_WORDS[i]}" = -- ] || continue
		[ "$i" -ne $((COMP_CWORD - 1)) ] || _pwrread_offer "$word" -c
		return
	done
	# Bash splits --view=idle into three words.
	[ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}

	[[ $COMP_CWORD -eq 1 || ${COMP_WORDS[1]} == @(-*|help) ]] || command=("${COMP_WORDS[1]}")
	help=$("$reader" help "${command[@]}" 2>/dev/null) || return
	[[ $previous != -* ]] ||
		entry=$(grep -E -- '^  (-.,|   ) --' <<<"$help" | grep -F -e " $previous " -e " $previous,")

	if [[ ${entry:-} == *' --view '* ]]; then
		_pwrread_offer "$word" -W "$("$reader" help report | _pwrread_section Views)"
	elif [[ ${entry:-} == *' --format '* ]]; then
		_pwrread_offer "$word" -W "$(grep -owE 'text|json|csv|html|trace-json|folded' <<<"$entry" | sort -u)"
	elif [[ $word == -* ]]; then
		_pwrread_offer "$word" -W "$(sed -En 's/^  (-.,|   ) (--[^ ]+).*/\2/p' <<<"$help")"
	elif [[ $COMP_CWORD -eq 1 || $previous == help ]]; then
		_pwrread_offer "$word" -W "help $(_pwrread_section Commands <<<"$help")"
	fi
}

# With nothing else to offer, the shell completes file names.
complete -o default -F _pwrread pwrread
