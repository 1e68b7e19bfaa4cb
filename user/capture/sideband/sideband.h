/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the collector that records what code each process has mapped. */
#ifndef PWR_CAPTURE_SIDEBAND_SIDEBAND_H
#define PWR_CAPTURE_SIDEBAND_SIDEBAND_H

#include "symbols/files/archive.h"
#include "symbols/maps.h"
#include "symbols/symbols.h"

/* A change to a process as the kernel reports it, before its file is identified. */
struct map_event {
	u32 pid;
	struct change change;
	char *path; /* this and the rest: only for CHANGE_MAP */
	u64 device;
	u64 inode;
	bool from_snapshot;
};

/* An array of struct map_event, which owns their strings. */
GArray *map_events_new(void);

/* sideband_ring.c: one CPU's perf event, which counts nothing and reports changes. */
struct sideband_ring {
	int fd; /* -1 while it is closed */
	void *mapping;
};

/* Sets errno on failure. */
bool sideband_ring_open(struct sideband_ring *ring, u32 cpu);
void sideband_ring_close(struct sideband_ring *ring);
/* Returns the time after which records may have been dropped, or UINT64_MAX if none was. */
u64 sideband_ring_read(struct sideband_ring *ring, GArray *events);

/* sideband_proc.c: adds a CHANGE_SNAPSHOT and the mappings. False if pid has none. */
bool sideband_snapshot(u32 pid, u64 time_ns, GArray *events);

/* sideband_routes.c */
struct found_file {
	int fd; /* -1 for a remote file */
	char *identity; /* NULL unless it is an ELF file, or its mount is silent */
	s64 changed_ns; /* it was another file before this time */
	bool is_archive; /* then the identity is that of the member that is mapped */
	struct member member;
};

/* The file that a CHANGE_MAP means. The caller owns what is found. */
bool mapped_file_find(const struct map_event *event, struct found_file *found);
/* Takes fd, which is the event's file or -1. Gives the binary that is mapped from it, or -1. */
int mapped_binary_in(int fd, const struct map_event *event, const char *identity);
/* That binary, by any way to the file; or -1. */
int mapped_file_open(const struct map_event *event, const char *identity);

/* sideband_files.c: identifies mapped files, and keeps them within reach. */
struct held_files;

struct held_files *held_files_new(void);
void held_files_free(struct held_files *files);
/* Starts a batch of events. Files may have been rewritten since the last one. */
void held_files_refresh(struct held_files *files);
/* Sets event->change.file. A remote file is identified by the proxy, and never held. */
void held_files_identify(struct held_files *files, struct maps *maps, struct map_event *event);
/* Looks for the perf-PID.map of each process that has made code at run time. */
void held_files_find_jit_maps(struct held_files *files);
/* Forgets what maps no longer mentions. */
void held_files_forget(struct held_files *files, struct maps *maps);
/* How many times a binary has been opened to be held. */
u64 held_files_nr_holds(const struct held_files *files);
/*
 * Closes the binaries that no process has mapped for a while, though a snapshot may yet mention
 * them, and has the alarm ring when more may be closed.
 */
struct exit_alarm;
void held_files_let_go(struct held_files *files, struct maps *maps, u64 now_ns,
		       struct exit_alarm *alarm);
void held_files_lend(struct held_files *files, struct symbols *symbols);

bool process_exists(u32 pid);
/* Whether pwrread's namespace of this kind is not the first, which has that fixed inode. */
bool is_in_other_namespace(const char *kind, u64 first_inode);
/* The module gives pids as the first namespace knows them; perf and /proc, as ours does. */
const char *why_pids_mislead(void);

struct capture_context;

/* sideband_exits.c: wakes the reader so long after it is set, or after an awaited process ends. */
#define HELD_AFTER_EXIT_SECONDS 3

struct exit_alarm *exit_alarm_new(struct capture_context *context);
void exit_alarm_free(struct exit_alarm *alarm);
void exit_alarm_set(struct exit_alarm *alarm);
/* From now on it awaits this set of pids, and no others. */
void exit_alarm_await(struct exit_alarm *alarm, GHashTable *pids);
/* At each drain. */
bool exit_alarm_rang(struct exit_alarm *alarm);
/* Unlike process_exists(), false for a zombie. */
bool process_runs(u32 pid);

/* sideband_jvms.c: lists the compiled code of Java processes, to name the samples in it. */
struct jvms;

struct jvms *jvms_new(struct capture_context *context);
void jvms_free(struct jvms *jvms);
/* Takes note of a CHANGE_MAP if it maps HotSpot's library. */
void jvms_notice(struct jvms *jvms, const struct map_event *event);
/* Before the capture: lists those that have used the most CPU time. */
void jvms_list_first(struct jvms *jvms);
/* At each drain. While a result is being recorded, it asks for the drains that it needs. */
void jvms_follow(struct jvms *jvms, bool is_recording);
/* At the end: lists those that started in the capture, since its command is about to be ended. */
void jvms_list_new(struct jvms *jvms);
/* The pids of the children that list, and their failures: all, or only what is new. */
void jvms_write(struct jvms *jvms, struct writer *writer, bool all);
void jvms_forget(struct jvms *jvms, u64 time_ns);
void jvms_lend(struct jvms *jvms, struct symbols *symbols);

/* sideband_notices.c: the kernel's word of a CPU that came online, a module, or a resume. */
struct uevents {
	bool cpu_online;
	bool module_loaded;
};

/* -1 on failure. */
int uevents_open(void);
struct uevents uevents_read(int fd);

#endif
