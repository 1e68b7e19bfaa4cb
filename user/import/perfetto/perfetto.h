/* SPDX-License-Identifier: GPL-2.0 */
/* Perfetto's protobuf traces. docs/reference/perfetto.md says what is read of them. */
#ifndef PWR_IMPORT_PERFETTO_PERFETTO_H
#define PWR_IMPORT_PERFETTO_PERFETTO_H

#include "import/importer.h"

bool perfetto_import(struct import_source *source, struct writer *writer, GError **error);

#endif
