/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TRANSPORT_RELAYD_METADATA_H
#define RINGTAP_TRANSPORT_RELAYD_METADATA_H

#include "util/buf.h"

void relayd_metadata_piece(struct buf *piece, const struct buf *metadata,
			   const u8 *uuid, size_t *events_sent);
void relayd_side_data_set_uuid(struct buf *info, const u8 *uuid);

#endif /* RINGTAP_TRANSPORT_RELAYD_METADATA_H */
