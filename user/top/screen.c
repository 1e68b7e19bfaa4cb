// SPDX-License-Identifier: GPL-2.0
#include "top/screen.h"

#include <curses.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "top/layout.h"
#include "top/state.h"

#define ESCAPE 27
#define ESCAPE_DELAY_MS 25
#define FIRST_ROW 4

struct screen {
	SCREEN *terminal;
	struct top_state state;
};

static void put_line(int y, int attribute, const char *text)
{
	g_autofree char *printable = text_printable(text, "");
	g_autofree char *cut = text_cut(printable, COLS);

	attrset(attribute);
	mvhline(y, 0, ' ' | attribute, COLS);
	mvaddstr(y, 0, cut);
	attrset(A_NORMAL);
}

static void draw_tabs(const struct top_state *state)
{
	move(2, 0);
	for (guint i = 0; i < state->tabs->len; i++) {
		const struct view *view = state->tabs->pdata[i];

		if (getcurx(stdscr) + (int)strlen(view->name) + 3 >= COLS)
			break;
		attrset(i == state->tab ? A_REVERSE : A_NORMAL);
		/* Only ten have a key of their own. */
		if (i < 10)
			printw("%u:", i);
		printw("%s", view->name);
		attrset(A_NORMAL);
		addch(' ');
	}
}

static guint page_rows(void)
{
	return MAX(LINES - FIRST_ROW - 1, 1);
}

static void draw_table(const struct top_state *state)
{
	const struct table *table = state->table;
	g_autofree char *heading = NULL;
	struct layout layout;

	layout_init(&layout, table, state->sorted_by, COLS);
	heading = layout_heading(&layout);
	put_line(FIRST_ROW - 1, A_BOLD, heading);
	for (guint i = 0; i < page_rows() && state->first + i < table->rows->len; i++) {
		g_autofree char *line = layout_row(&layout, state->first + i);

		put_line(FIRST_ROW + (int)i,
			 state->first + i == state->selected ? A_REVERSE : A_NORMAL, line);
	}
	if (!table->rows->len)
		put_line(FIRST_ROW, A_NORMAL,
			 table->is_unavailable ? table->notes->pdata[table->notes->len - 1] :
						 "(none)");
}

static void draw_detail(const struct top_state *state)
{
	for (guint i = 0; i <= page_rows() && state->first_detail + i < state->detail->len; i++)
		put_line(FIRST_ROW - 1 + (int)i, A_NORMAL,
			 state->detail->pdata[state->first_detail + i]);
}

static void draw_last_line(const struct top_state *state)
{
	const char *silent = state->result ? result_property(state->result, "silent_mounts") : NULL;
	g_autofree char *keys = NULL;

	if (state->detail)
		keys = g_strdup("Enter/Esc back  Up/Down scroll  q quit");
	else if (silent)
		keys = g_strdup_printf("q quit  No names from %s, which does not answer", silent);
	put_line(
		LINES - 1, A_DIM,
		keys ?: "Tab/0-9 view  Left/Right sort  Up/Down row  Enter stack  Space pause  q quit");
}

static void draw(struct top_state *state)
{
	g_autofree char *title =
		g_strdup_printf("pwrread top: %s%s", state->paused ? "PAUSED. " : "",
				state->headline ? state->headline : "capturing...");

	top_scroll(state, page_rows());
	erase();
	put_line(0, A_BOLD, title);
	if (state->verdict)
		put_line(1, A_BOLD, state->verdict);
	draw_tabs(state);
	if (state->detail)
		draw_detail(state);
	else if (state->table)
		draw_table(state);
	draw_last_line(state);
	refresh();
}

static bool handle_key(struct top_state *state, int key, GError **error)
{
	if (key >= '0' && key <= '9')
		return top_choose_tab(state, key - '0', error);
	switch (key) {
	case '\t':
		return top_choose_tab(state, state->tab + 1, error);
	case KEY_BTAB:
		return top_choose_tab(state, state->tab + state->tabs->len - 1, error);
	case KEY_LEFT:
	case '<':
		top_move_sort(state, -1);
		break;
	case KEY_RIGHT:
	case '>':
	case 's':
		top_move_sort(state, 1);
		break;
	case KEY_UP:
	case 'k':
	case KEY_PPAGE:
		top_move_row(state, key == KEY_PPAGE ? -(int)page_rows() : -1);
		break;
	case KEY_DOWN:
	case 'j':
	case KEY_NPAGE:
		top_move_row(state, key == KEY_NPAGE ? (int)page_rows() : 1);
		break;
	case ' ':
		state->paused = !state->paused;
		break;
	case '\n':
	case KEY_ENTER:
		return top_toggle_detail(state, error);
	case ESCAPE:
		top_close_detail(state);
		break;
	default:
		break;
	}
	return true;
}

bool screen_read_keys(struct screen *screen, bool *quit, GError **error)
{
	/* Where SIGHUP is ignored, nothing else tells that the terminal has hung up. */
	*quit |= !isatty(STDIN_FILENO);
	for (int key = getch(); key != ERR; key = getch()) {
		*quit |= key == 'q' || key == 'Q';
		if (!handle_key(&screen->state, key, error))
			return false;
		draw(&screen->state);
	}
	return true;
}

bool screen_show(struct screen *screen, struct result *result, GError **error)
{
	if (!top_take_result(&screen->state, result, error))
		return false;
	if (!top_is_frozen(&screen->state))
		draw(&screen->state);
	return true;
}

void screen_resize(struct screen *screen)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
		resizeterm(size.ws_row, size.ws_col);
	screen->state.width = COLS;
	clearok(stdscr, TRUE);
	draw(&screen->state);
}

struct screen *screen_open(const struct view *view, const struct settings *settings, GError **error)
{
	struct screen *screen;
	SCREEN *terminal;

	setlocale(LC_CTYPE, "");
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal) {
		fail(error, "this terminal's type is unknown; set TERM, for example to xterm");
		return NULL;
	}
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);

	screen = g_new0(struct screen, 1);
	screen->terminal = terminal;
	top_state_init(&screen->state, view, settings, COLS);
	draw(&screen->state);
	return screen;
}

void screen_close(struct screen *screen)
{
	endwin();
	delscreen(screen->terminal);
	top_state_clear(&screen->state);
	g_free(screen);
}

void screen_abandon(void)
{
	if (stdscr && !isendwin())
		endwin();
}
