/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_CONTROL_H
#define RINGTAP_CONTROL_H

#include <linux/fs.h>

extern const struct file_operations ringtap_control_fops;

#endif /* RINGTAP_CONTROL_H */
