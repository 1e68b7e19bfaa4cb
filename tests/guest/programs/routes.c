// SPDX-License-Identifier: GPL-2.0
/*
 * routes ROUNDS: takes several chains of calls in turn, in the main thread and then in another.
 * Each ends in a leaf of its own, so the leaf says what a sample's whole stack must be. The chains
 * reuse one piece of stack, and their buffers keep the return addresses that the others left.
 */
#include <pthread.h>
#include <stdlib.h>

#define BURST 10000
#define FRAMED \
	__attribute__((noipa, optimize("no-omit-frame-pointer", "no-optimize-sibling-calls")))
#define BARE __attribute__((noipa, optimize("omit-frame-pointer", "no-optimize-sibling-calls")))
#define KEEP(buffer) __asm__ volatile("" : : "r"(buffer) : "memory")

#ifdef __x86_64__
#define FRAME_REGISTER "rbp"
#else
#define FRAME_REGISTER "x29"
#endif

typedef void (*leaf_fn)(void);

#define LEAF(name)                              \
	static BARE void name(void)             \
	{                                       \
		for (int i = 0; i < BURST; i++) \
			__asm__ volatile("");   \
	}

#define CALLER(kind, name, bytes, callee)   \
	static kind void name(leaf_fn leaf) \
	{                                   \
		char buffer[bytes];         \
                                            \
		KEEP(buffer);               \
		callee(leaf);               \
		KEEP(buffer);               \
	}

static int rounds, turn;

static FRAMED void framed_call(leaf_fn leaf)
{
	leaf();
}

static BARE void bare_call(leaf_fn leaf)
{
	leaf();
}

LEAF(framed_leaf)
CALLER(FRAMED, framed_inner, 400, framed_call)
CALLER(FRAMED, framed_outer, 24, framed_inner)

LEAF(bare_leaf)
CALLER(BARE, bare_inner, 400, bare_call)
CALLER(BARE, bare_outer, 24, bare_inner)

/* These two have the same frame records at the same addresses, with different calls between. */
CALLER(BARE, shared, 16, framed_call)
LEAF(left_leaf)
CALLER(BARE, left_inner, 48, shared)
CALLER(BARE, left_outer, 208, left_inner)
LEAF(right_leaf)
CALLER(BARE, right_inner, 208, shared)
CALLER(BARE, right_outer, 48, right_inner)

/* Only frame pointers lead through frames this large. */
LEAF(far_leaf)
CALLER(FRAMED, far_inner, 20000, framed_call)
CALLER(FRAMED, far_outer, 20000, far_inner)

/* This frame's size varies, so it is unwound by a frame pointer that its callees must give back. */
LEAF(sized_leaf)
CALLER(FRAMED, sized, 16 + 16 * (turn % 5), bare_inner)

/* This keeps data in the frame pointer's register: the address of a page that was never touched. */
static BARE void stray_leaf(void)
{
	long here = 0;
	register unsigned long data __asm__(FRAME_REGISTER) = (unsigned long)&here + 10000;

	for (int i = 0; i < BURST; i++)
		__asm__ volatile("" : "+r"(data));
}

CALLER(FRAMED, stray, 20000, bare_call)

LEAF(sorted_leaf)

static FRAMED int compare(const void *a, const void *b)
{
	sorted_leaf();
	return *(const int *)a - *(const int *)b;
}

static FRAMED void sort(leaf_fn leaf)
{
	int pair[] = { 2, 1 };

	(void)leaf;
	qsort(pair, 2, sizeof(*pair), compare);
}

static FRAMED void serve(void)
{
	static const struct {
		void (*enter)(leaf_fn leaf);
		leaf_fn leaf;
	} routes[] = {
		{ framed_outer, framed_leaf }, { bare_outer, bare_leaf }, { left_outer, left_leaf },
		{ right_outer, right_leaf },   { far_outer, far_leaf },	  { sized, sized_leaf },
		{ sort, sorted_leaf },	       { stray, stray_leaf },
	};
	unsigned int seed = 1;

	for (turn = 0; turn < rounds; turn++) {
		const unsigned int route = rand_r(&seed) % (sizeof(routes) / sizeof(*routes));

		routes[route].enter(routes[route].leaf);
	}
}

static FRAMED void *in_thread(void *unused)
{
	serve();
	return unused;
}

FRAMED int main(int argc, char **argv)
{
	pthread_t thread;

	rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
	if (rounds <= 0)
		return 2;
	serve();
	return pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL);
}
