// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file through which user space maps and reads one stream. Its private data
 * is the relay buffer, because relay's poll method expects that. The file holds
 * a reference on the recording, so the buffer outlives every mapping.
 */
#include <linux/anon_inodes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "compat/core.h"
#include "stream_file.h"

static struct ringtap_stream *stream_of(const struct file *file)
{
	const struct rchan_buf *buf = file->private_data;
	const struct ringtap_lane *lane = buf->chan->private_data;

	return per_cpu_ptr(lane->streams, buf->cpu);
}

static struct ringtap_recording *
recording_of(const struct ringtap_stream *stream)
{
	if (stream->lane->id == RINGTAP_LANE_RING)
		return container_of(stream->lane, struct ringtap_recording,
				    ring.lane);
	return container_of(stream->lane, struct ringtap_recording, direct.lane);
}

static vm_fault_t stream_fault(struct vm_fault *vmf)
{
	const struct rchan_buf *buf = vmf->vma->vm_file->private_data;

	if (vmf->pgoff >= buf->page_count)
		return VM_FAULT_SIGBUS;
	vmf->page = buf->page_array[vmf->pgoff];
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct stream_vm_ops = {
	.fault = stream_fault,
};

/*
 * Relay's mmap method is not used, because it does not check the offset and
 * differs between kernel versions.
 */
static int stream_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct rchan_buf *buf = file->private_data;

	if (vma->vm_pgoff || vma_pages(vma) != buf->page_count)
		return -EINVAL;
	/*
	 * Accept only shared mappings. The file is read-only, so mprotect() can
	 * never make a shared mapping writable.
	 */
	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	vm_flags_set(vma, VM_DONTEXPAND);
	vma->vm_ops = &stream_vm_ops;
	return 0;
}

/*
 * Waits on the stream's own queue, and uses relay only to get the poll mask. If
 * relay's queue had a waiter, relay could queue a wake-up on a CPU that is
 * going offline, and relay_close() would wait for that wake-up for ever.
 */
static __poll_t stream_poll(struct file *file, poll_table *table)
{
	ringtap_wakeup_poll(&stream_of(file)->wakeup, file, table);
	return relay_file_operations.poll(file, NULL);
}

static long stream_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct ringtap_sync __user *user_sync = (void __user *)arg;
	struct ringtap_sync sync;
	int err;

	if (cmd != RINGTAP_IOC_SYNC)
		return -ENOTTY;
	if (copy_from_user(&sync, user_sync, sizeof(sync)))
		return -EFAULT;
	if (sync.flags & ~RINGTAP_SYNC_FLUSH)
		return -EINVAL;

	err = ringtap_stream_sync(stream_of(file), &sync);
	if (err)
		return err;
	return copy_to_user(user_sync, &sync, sizeof(sync)) ? -EFAULT : 0;
}

static int stream_release(struct inode *inode, struct file *file)
{
	ringtap_recording_put(recording_of(stream_of(file)));
	return 0;
}

static const struct file_operations stream_fops = {
	.owner = THIS_MODULE,
	.mmap = stream_mmap,
	.poll = stream_poll,
	.unlocked_ioctl = stream_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = stream_release,
};

/*
 * Returns a file descriptor or a negative errno. The caller must hold a
 * reference on @rec, and the new file takes another.
 */
int ringtap_stream_file_open(struct ringtap_recording *rec,
			     struct ringtap_stream *stream)
{
	int fd;

	if (!ringtap_stream_has_buffer(stream))
		return -ENODEV;

	kref_get(&rec->ref);
	fd = anon_inode_getfd("[ringtap]", &stream_fops,
			      ringtap_stream_buffer(stream),
			      O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		ringtap_recording_put(rec);
	return fd;
}
