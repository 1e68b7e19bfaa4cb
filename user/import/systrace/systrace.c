// SPDX-License-Identifier: GPL-2.0
/*
 * A systrace page holds its ftrace text in script elements or, if it is old, in a JavaScript
 * string; Chrome's JSON holds it in a string too, and sleepgraph's page in a hidden element. The
 * viewer around it quotes sample events.
 */
#include "import/ftrace/ftrace.h"

#define BUFFER_BYTES (64U << 10)
/* More than any opening, closing or escape. */
#define LOOKAHEAD 256
#define SLEEPGRAPH_LOG "<div id=\"ftracelog\""

enum part {
	PART_OUTSIDE,
	PART_ELEMENT,
	PART_SCRIPT_STRING,
	PART_JSON_STRING,
};

struct page {
	FILE *stream;
	enum part part;
	const char *closing; /* of an element */
	char separator; /* of its lines, so also of an element's last one */
	char *at;
	char *end; /* at a NUL */
	char bytes[BUFFER_BYTES + 1];
};

static const struct opening {
	const char *word;
	const char *between; /* what may come before the last character; NULL for anything */
	char last;
	enum part part;
	const char *closing;
} openings[] = {
	{ "class=\"trace-data\"", NULL, '>', PART_ELEMENT, "</script>" },
	{ SLEEPGRAPH_LOG, NULL, '>', PART_ELEMENT, "</div>" },
	{ "var linuxPerfData", " =", '"', PART_SCRIPT_STRING },
	{ "\"systemTraceEvents\"", " :\t\r\n", '"', PART_JSON_STRING },
	{ "\"androidProcessDump\"", " :\t\r\n", '"', PART_JSON_STRING },
};

/*
 * Refills the buffer, and returns a limit: whatever starts before it is in the buffer whole. At the
 * end of the input the limit is page->at.
 */
static char *look_ahead(struct page *page)
{
	size_t kept = page->end - page->at;

	if (kept <= LOOKAHEAD && !feof(page->stream)) {
		page->at = memmove(page->bytes, page->at, kept);
		page->end = page->at + kept +
			    fread(page->at + kept, 1, BUFFER_BYTES - kept, page->stream);
		*page->end = '\0';
	}
	return feof(page->stream) ? page->end : page->end - LOOKAHEAD;
}

/* The first place before limit at which word starts, or limit. */
static char *find(const struct page *page, char *limit, const char *word)
{
	size_t size = MIN(page->end, limit + strlen(word) - 1) - page->at;

	return memmem(page->at, size, word, strlen(word)) ?: limit;
}

static void seek_opening(struct page *page, char *limit)
{
	const struct opening *first = NULL;
	char *last;

	for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
		char *found = find(page, limit, openings[i].word);

		if (found < limit)
			first = &openings[i];
		limit = found;
	}
	page->at = limit;
	if (!first)
		return;
	page->at += strlen(first->word);
	last = first->between ? page->at + strspn(page->at, first->between) :
				strchrnul(page->at, first->last);
	if (*last == first->last) {
		page->at = last + 1;
		page->part = first->part;
		page->closing = first->closing;
	}
}

static size_t copy_element(struct page *page, char *limit, char *out, size_t room)
{
	char *stop = page->at + MIN(room, (size_t)(limit - page->at));
	size_t size = find(page, stop, page->closing) - page->at;

	memcpy(out, page->at, size);
	page->at += size;
	if (page->at < stop) {
		page->part = PART_OUTSIDE;
		out[size++] = page->separator;
	}
	return size;
}

/* After a backslash. Gives the character, or -1 where a line is only continued. */
static int unescape(struct page *page)
{
	const char *at = page->at;
	int code = 0;

	if (at == page->end)
		return -1;
	page->at += *at == '\r' && at[1] == '\n' ? 2 : 1;
	switch (*at) {
	case '\r':
	case '\n':
		return -1;
	case 'n':
		return '\n';
	case 'r':
		return '\r';
	case 't':
		return '\t';
	case 'u':
		for (int i = 0; i < 4 && g_ascii_isxdigit(*page->at); i++)
			code = code << 4 | g_ascii_xdigit_value(*page->at++);
		return code;
	default:
		return (u8)*at;
	}
}

/* Old systrace did not escape quotes, so only one at the end of a statement ends its string. */
static bool quote_ends_string(const struct page *page)
{
	return page->part == PART_JSON_STRING || strchr("\r\n<", page->at[strspn(page->at, " ;")]);
}

static size_t copy_string(struct page *page, const char *limit, char *out, size_t room)
{
	size_t made = 0;

	while (page->at < limit && made < room) {
		char c = *page->at++;
		char utf8[6];
		int code;

		if (c == '"' && quote_ends_string(page)) {
			page->part = PART_OUTSIDE;
			out[made++] = '\n';
			break;
		}
		code = c == '\\' ? unescape(page) : 0;
		if (code > 0) {
			size_t size = g_unichar_to_utf8(code, utf8);

			size = MIN(size, room - made);
			memcpy(out + made, utf8, size);
			made += size;
		} else if (c != '\\') {
			out[made++] = c;
		}
	}
	return made;
}

static size_t read_page(void *context, char *out, size_t room)
{
	struct page *page = context;
	size_t made = 0;

	while (made < room) {
		char *limit = look_ahead(page);

		if (limit <= page->at)
			break;
		if (page->part == PART_OUTSIDE)
			seek_opening(page, limit);
		else if (page->part == PART_ELEMENT)
			made += copy_element(page, limit, out + made, room - made);
		else
			made += copy_string(page, limit, out + made, room - made);
	}
	return made;
}

static bool is_json(const struct import_source *source)
{
	const char *start = source->head + strspn(source->head, "\xef\xbb\xbf \t\r\n");

	return (*start == '{' || *start == '[') &&
	       strchr("{\"", start[1 + strspn(start + 1, " \t\r\n")]) && strchr(start, '"');
}

static bool recognises(const struct import_source *source)
{
	static const char *const tags[] = { "<!doctype html", "<html", "<head", "<body",
					    "<script" };

	for (const char *line = source->head; *line; line += strcspn(line, "\r\n")) {
		line += strspn(line, "\xef\xbb\xbf \t\r\n");
		for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
			if (!g_ascii_strncasecmp(line, tags[i], strlen(tags[i])))
				return true;
	}
	return is_json(source);
}

static const char *kind_of(const struct import_source *source)
{
	if (is_json(source))
		return "JSON trace";
	return strstr(source->head, SLEEPGRAPH_LOG) || strcasestr(source->head, "sleepgraph") ?
		       "sleepgraph page" :
		       "systrace page";
}

static bool import(struct import_source *source, struct writer *writer, GError **error)
{
	g_autofree struct page *page = g_new0(struct page, 1);
	const struct ftrace_input input = {
		.name = source->name,
		.kind = kind_of(source),
		.advice =
			"only ftrace text inside one is read, as 'systrace.py sched idle irq', 'traceconv systrace' and 'sleepgraph -addlogs' write it",
		.has_other_data = true,
		.read = read_page,
		.context = page,
	};

	page->stream = source->stream;
	page->separator = line_separator(source->head);
	page->at = page->bytes;
	page->end = page->bytes;
	return ftrace_import(&input, writer, error);
}

static const struct importer systrace_importer = {
	.order = IMPORT_ORDER_LAST - 1,
	.recognises = recognises,
	.import = import,
};
DEFINE_IMPORTER(systrace_importer);
