// SPDX-License-Identifier: GPL-2.0-only
/*
 * A second module with an event. With pose=1, it also registers /dev/ringtap
 * and imitates a ringtap.ko that has another ABI version.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#define CREATE_TRACE_POINTS
#include "ringtap_other.h"

static bool pose;
module_param(pose, bool, 0444);
static bool prints;
module_param(prints, bool, 0444);

/* The first field of the reply to RINGTAP_IOC_VERSION is the ABI version. */
static long answer(struct file *file, unsigned int cmd, unsigned long arg)
{
	return put_user(99, (u32 __user *)arg);
}

static const struct file_operations fops = { .owner = THIS_MODULE,
					     .unlocked_ioctl = answer };
static struct miscdevice device = { .minor = MISC_DYNAMIC_MINOR,
				    .name = "ringtap",
				    .fops = &fops };

static int __init other_init(void)
{
	trace_other(0x1122334455667788);
	if (prints)
		trace_printk("plain words");
	return pose ? misc_register(&device) : 0;
}

static void __exit other_exit(void)
{
	if (pose)
		misc_deregister(&device);
}

module_init(other_init);
module_exit(other_exit);
MODULE_DESCRIPTION("A stand-in for ringtap's selftests");
MODULE_LICENSE("GPL");
