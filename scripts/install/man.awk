# SPDX-License-Identifier: GPL-2.0
#
# Turns the help of one command, as user/cli/help.c prints it, into a section of the man page.

# Awks differ over two backslashes in a replacement, but agree that a single one stands for itself.
function roff(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	return "\\&" text
}

function end_examples() {
	if (part == "Examples")
		print ".EE"
	part = ""
}

/^Usage: / {
	print ".SH " (command == "" ? "CAPTURE AND SUMMARY" : "PWRREAD " toupper(command))
	print ".B " roff(substr($0, 8)) "\n.PP"
	next
}
/^$/ { end_examples(); next }
/^Exit status/ { next }
/^[A-Z][a-z]*( \(.*\))?:$/ {
	part = $1
	sub(/:/, "", part)
	print ".SS " part (part == "Examples" ? "\n.EX" : "")
	next
}
part == "Examples" { print roff(substr($0, 3)); next }
# An entry: an option and the name of its value, or one word.
part != "" && match($0, /^  ((-.,|   ) --[^ ]+( [^ ]+)?|[^ ]+)/) {
	name = substr($0, 1, RLENGTH)
	$0 = substr($0, RLENGTH + 1)
	sub(/^ +/, "", name)
	print ".TP\n.B " roff(name)
}
{
	sub(/^ +/, "")
	print roff($0)
}
END { end_examples() }
