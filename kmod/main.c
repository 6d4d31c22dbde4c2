// SPDX-License-Identifier: GPL-2.0-only
/* ringtap: records ftrace events as CTF packets in relay buffers. */
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "control.h"
#include "direct/lane.h"
#include "monitor.h"
#include "permission.h"
#include "version.h"

static struct miscdevice control_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "ringtap",
	.fops = &ringtap_control_fops,
	.mode = 0600,
};

static int __init ringtap_init(void)
{
	int err;

	ringtap_direct_global_init();
	err = ringtap_monitor_register_cpuhp();
	if (err)
		return err;
	/* The check in open() still keeps out everyone outside the group. */
	if (ringtap_is_open_to_group())
		control_device.mode = 0666;
	err = misc_register(&control_device);
	if (err)
		ringtap_monitor_unregister_cpuhp();
	return err;
}

static void __exit ringtap_exit(void)
{
	misc_deregister(&control_device);
	ringtap_monitor_unregister_cpuhp();
}

module_init(ringtap_init);
module_exit(ringtap_exit);

MODULE_DESCRIPTION("Records ftrace events as CTF packets in relay buffers");
MODULE_LICENSE("GPL");
MODULE_VERSION(RINGTAP_VERSION);
