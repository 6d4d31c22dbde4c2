// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.17, the unbound system workqueue is named system_dfl_wq. */
#include <linux/workqueue.h>

typeof(system_dfl_wq) probe;
