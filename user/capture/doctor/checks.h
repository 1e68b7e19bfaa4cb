/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine can measure. A check changes nothing, and needs neither module nor root. */
#ifndef PWR_CAPTURE_DOCTOR_CHECKS_H
#define PWR_CAPTURE_DOCTOR_CHECKS_H

#include "base/registry.h"
#include "trace/header.h"

enum check_status {
	CHECK_OK,
	CHECK_UNKNOWN, /* it cannot be told from here */
	CHECK_LIMITED, /* a capture works, but lacks something */
	CHECK_BLOCKED, /* no capture can start */
};

struct finding {
	enum check_status status;
	const char *text; /* interned */
	const char *fix; /* NULL only for CHECK_OK; outlives the finding */
};

struct check {
	const char *name;
	int order;
	struct finding (*run)(void);
	void (*run_many)(GArray *findings); /* instead of run; it appends at least one */
};

DECLARE_REGISTRY(checks);
#define DEFINE_CHECK(function, check_name, check_order)                                     \
	static const struct check function##_entry = { check_name, check_order, function }; \
	REGISTER(checks, function##_entry)

#define DEFINE_CHECK_OF_MANY(function, check_name, check_order)                                   \
	static const struct check function##_entry = { check_name, check_order, NULL, function }; \
	REGISTER(checks, function##_entry)

/* Of struct finding, to be freed. */
GArray *check_run(const struct check *check);

struct finding finding_of(enum check_status status, const char *fix, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
void findings_add(GArray *findings, struct finding finding);

/* The checks in their order, to be freed. */
GPtrArray *checks_sorted(void);

/* Whether the kernel's command line has this word. */
bool booted_with(const char *word);
/* Whether this process has CAP_SYS_ADMIN over the whole machine. */
bool is_administrator(void);
/* Its CPUs, as a capture would find them. They are read once. */
const struct trace_header *this_machine(void);
/* The running kernel's, interned. */
const char *kernel_release(void);

#endif
