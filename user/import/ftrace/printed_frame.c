// SPDX-License-Identifier: GPL-2.0
/* How 'perf script' spells a frame: ADDRESS SYMBOL[+0xOFFSET] (FILE). */
#include "import/ftrace/printed_code.h"

#define HEX_DIGITS "0123456789abcdef"
#define UNKNOWN "[unknown]"
#define DELETED " (deleted)"
/* An address is aligned to the right in 16 columns, after a blank. */
#define ADDRESS_COLUMNS 17

bool starts_with_address(const char *text)
{
	const size_t digits = strspn(text, HEX_DIGITS);

	return digits && digits <= 2 * sizeof(u64) && (!text[digits] || text[digits] == ' ');
}

/* Symbols and paths may both hold brackets, so this finds the one that matches the last. */
static char *cut_path(char *text)
{
	char *end = strchr(text, '\0');
	int depth = 0;

	for (char *at = end - 1; at > text && end[-1] == ')'; at--) {
		depth += (*at == ')') - (*at == '(');
		if (depth)
			continue;
		if (at[-1] != ' ')
			break;
		at[-1] = '\0';
		end[-1] = '\0';
		return at + 1;
	}
	return NULL;
}

static u64 cut_offset(char *text)
{
	char *plus = g_strrstr(text, "+0x");

	if (!plus)
		return 0;
	*plus = '\0';
	return g_ascii_strtoull(plus + 1, NULL, 16);
}

struct printed_frame printed_frame_parse(char *text)
{
	struct printed_frame frame = { g_ascii_strtoull(text, &text, 16) };
	char *path = cut_path(text);

	frame.offset = cut_offset(text);
	/* The field dsoff adds the offset into the file. */
	if (path)
		cut_offset(path);
	if (path && g_str_has_suffix(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
	/* Such a frame says so in place of its file. */
	if (path && !strcmp(path, "inlined"))
		path = NULL;
	text += strspn(text, " ");
	frame.symbol = *text && strcmp(text, UNKNOWN) != 0 ? text : NULL;
	if (path && *path && strcmp(path, UNKNOWN) != 0)
		frame.path = path;
	else if (frame.symbol)
		frame.path = "(no file)";
	return frame;
}

bool printed_frame_is_in_kernel(const struct printed_frame *frame)
{
	const char *path = frame->path ?: "";

	return ((s64)frame->address < 0 && strcmp(path, "[vsyscall]") != 0) ||
	       g_str_has_prefix(path, "[kernel.") || strstr(path, "/vmlinux") ||
	       (strstr(path, "/modules/") && strstr(path, ".ko"));
}

/* Drops what follows the last file, such as registers or the instruction's bytes. */
static void cut_after_path(char *text)
{
	char *at = NULL;

	for (char *next = text; (next = strstr(next, " (")); next++)
		if (next[2] == '/' || next[2] == '[')
			at = next;
	for (int depth = 0; at && *++at;) {
		depth += (*at == '(') - (*at == ')');
		if (!depth)
			at[1] = '\0';
	}
}

char *find_wide_address(char *text)
{
	char *last = NULL;

	while (*text) {
		char *word = text + strspn(text, " "), *end = strchrnul(word, ' ');

		if (end - text >= ADDRESS_COLUMNS && starts_with_address(word))
			last = word;
		text = end;
	}
	return last;
}

char *printed_frame_in_sample(char *fields)
{
	char *target = strstr(fields, " => "); /* of a branch */

	if (target)
		*target = '\0';
	cut_after_path(fields);
	/* The address of the data comes first, and may have a symbol and a file of its own. */
	return find_wide_address(fields) ?: fields;
}

bool is_source_line(const char *line)
{
	const char *end = strchr(line, '\0'), *number;

	if (g_str_has_suffix(line, INLINED))
		end -= strlen(INLINED);
	if (end > line && end[-1] == ']')
		end--;
	for (number = end; number > line && g_ascii_isxdigit(number[-1]);)
		number--;
	return number > line && number < end && strchr(*end == ']' ? "[" : ":+", number[-1]);
}
