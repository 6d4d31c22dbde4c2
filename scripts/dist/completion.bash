# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Completion for ringtap. Commands and options come from its --help.

_ringtap_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# Lists the background recordings in each place where the runtime folder may be.
_ringtap_names() {
	local folder

	for folder in {/run,"${XDG_RUNTIME_DIR:-/run/user/$EUID}"}/ringtap "/dev/shm/ringtap-$EUID"; do
		[ ! -O "$folder" ] || ls "$folder"
	done
}

# `ringtap list` needs access to tracefs. Fall back to sudo, but only if sudo
# needs no password.
_ringtap_list() {
	"${words[0]}" list "$1" 2>/dev/null || sudo -n "${words[0]}" list "$1" 2>/dev/null
}

# Offers the first word of each input line. It uses awk, because compgen is too
# slow for long lists.
_ringtap_offer_lines() {
	mapfile -t COMPREPLY < <(awk -v start="$cur" \
		'(start == "" || index($1, start) == 1) && !seen[$1]++ { print $1 }')
}

_ringtap_events() {
	echo all
	_ringtap_list -e | awk -v whole="$cur" '{
		split($1, part, ":")
		if (index(whole, ":")) print $1; else print part[1] "\n" part[2]
	}'
}

# Prints one line for each option of the command $1: the option, and the name
# of its argument.
_ringtap_options() {
	"${words[0]}" "$1" --help 2>/dev/null | awk '/^  -/ {
		split(substr($0, 3), columns, "  ")
		count = split(columns[1], word, /,? /)
		argument = word[count] ~ /^-/ ? "" : word[count]
		for (i = 1; i <= count && word[i] ~ /^-/; i++) {
			sub(/\[.*/, "", word[i])
			print word[i], argument
		}
	}'
	echo --help
}

# Completes an option's argument. $1 is the argument's name in --help.
_ringtap_argument() {
	case $1 in
	EVENT*)
		_ringtap_offer_lines < <(_ringtap_events)
		__ltrim_colon_completions "$cur"
		;;
	TRACER) _ringtap_offer_lines < <(_ringtap_list -t) ;;
	FUNCTION) _ringtap_offer_lines < <(_ringtap_list -f) ;;
	CLOCK) _ringtap_offer_lines < <(_ringtap_list -C) ;;
	OPTION) _ringtap_offer_lines < <(_ringtap_list -o | sed 's/^no\(.*\)/\1/; s/.*/&\nno&/') ;;
	MODULE) _ringtap_offer_lines </proc/modules ;;
	NAME) _ringtap_offer "$(_ringtap_names)" ;;
	INSTANCE) _ringtap_offer "top $(ls /sys/kernel/tracing/instances 2>/dev/null)" ;;
	PID*) _pids ;;
	USER) mapfile -t COMPREPLY < <(compgen -u -- "$cur") ;;
	DIR | PATH) _filedir -d ;;
	TASK*) _ringtap_offer_lines < <(ps -e -o comm=) ;;
	ARCH) _ringtap_offer "x86_64 i686 aarch64 armv7l ppc64le riscv64 s390x" ;;
	KIND) _ringtap_offer "kprobe kretprobe uprobe uretprobe eprobe synth all" ;;
	IN | OUT | TRACE | FILE) _filedir ;;
	[a-z0-9]*) _ringtap_offer "${1//|/ }" ;;
	esac
}

# Sets $argument to the name of the argument that option $1 takes, or to "" if
# it takes none.
_ringtap_look_up() {
	argument=$(awk -v option="$1" '$1 == option { print $2; exit }' <<<"$options")
}

# For a command that runs another: prints the index of the word at which the
# traced command begins. Prints nothing if the line has no command yet. For
# analyze, the first word that is not an option is the question.
_ringtap_command_offset() {
	local i argument

	for ((i = 2; i <= cword; i++)); do
		if [[ ${words[i]} == -- && $i -lt $cword ]]; then
			echo $((i + 1))
			return
		elif [[ ${words[i]} != -* ]]; then
			echo "$i"
			return
		fi
		_ringtap_look_up "${words[i]}"
		[ -z "$argument" ] || ((i++))
	done
}

_ringtap_questions() {
	"${words[0]}" analyze --help | awk '/^Questions/, /^$/ { if (/^  /) print $1 }'
}

# For analyze: prints the index of the word after "--", if the line has one.
_ringtap_after_dashes() {
	local i

	for ((i = 2; i < cword; i++)); do
		if [[ ${words[i]} == -- ]]; then
			echo $((i + 1))
			return
		fi
	done
}

_ringtap() {
	local cur prev words cword options argument offset

	_init_completion -n := || return
	if [ "$cword" = 1 ]; then
		_ringtap_offer "--help --version $("${words[0]}" --help | awk '/^  / { print $1 }')"
		return
	fi

	options=$(_ringtap_options "${words[1]}")
	case ${words[1]} in
	record | stream | start | set | profile) offset=$(_ringtap_command_offset) ;;
	analyze) offset=$(_ringtap_after_dashes) ;;
	esac
	if [ -n "$offset" ]; then
		COMP_WORDS=("${words[@]}")
		COMP_CWORD=$cword
		_command_offset "$offset"
		return
	fi

	if [[ $cur == --*=* ]]; then
		prev=${cur%%=*}
		cur=${cur#*=}
	fi
	_ringtap_look_up "$prev"
	if [ -n "$argument" ]; then
		_ringtap_argument "$argument"
	elif [[ $cur == -* ]]; then
		_ringtap_offer_lines <<<"$options"
	elif [[ ${words[1]} == analyze && $(_ringtap_command_offset) == "$cword" ]]; then
		_ringtap_offer "$(_ringtap_questions)"
	else
		_filedir
	fi
}

complete -F _ringtap ringtap
