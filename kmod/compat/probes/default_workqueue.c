// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.17, the unbound workqueue has this name. */
#include <linux/workqueue.h>

typeof(system_dfl_wq) probe;
