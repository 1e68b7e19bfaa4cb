/* SPDX-License-Identifier: GPL-2.0 */
/* The sessions that exist: which may run side by side, and what each is told of the others. */
#ifndef PWR_SHARING_H
#define PWR_SHARING_H

#include "session.h"

void pwr_sharing_init(void);
void pwr_sharing_exit(void);

/* As pwr_session_start(), for the current process. Gives -EBUSY if other sessions keep it out. */
struct pwr_session *pwr_sharing_start(struct pwr_config *config);
void pwr_sharing_free(struct pwr_session *session);

/* Fills in the holder, and adds the flags that are about sessions. */
void pwr_sharing_describe(struct pwr_info *info);

#endif
