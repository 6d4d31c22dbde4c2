/* SPDX-License-Identifier: GPL-2.0-only */
/* Hides how lazy preemption changes struct trace_entry and its flags. */
#ifndef RINGTAP_COMPAT_ENTRY_H
#define RINGTAP_COMPAT_ENTRY_H

#include <linux/trace_events.h>

#include "../codec/base.h"
#include "features.h"

#ifdef HAVE_LAZY_COUNT

/* Bytes that compat_finish_entry() writes after the usual record header. */
#define COMPAT_ENTRY_EXTRA 1

static __always_inline void compat_finish_entry(u8 *record)
{
	BUILD_BUG_ON(offsetof(struct trace_entry, preempt_lazy_count) !=
		     RECORD_HEAD_SIZE);
	record[RECORD_HEAD_SIZE] = preempt_lazy_count();
}

static __always_inline void compat_put_resched_flags(u8 *flags)
{
	if (tif_need_resched_now())
		*flags |= TRACE_FLAG_NEED_RESCHED;
	if (tif_need_resched_lazy())
		*flags |= TRACE_FLAG_NEED_RESCHED_LAZY;
	if (test_preempt_need_resched())
		*flags |= TRACE_FLAG_PREEMPT_RESCHED;
}

#else

#define COMPAT_ENTRY_EXTRA 0

static __always_inline void compat_finish_entry(u8 *record)
{
}

static __always_inline void compat_put_resched_flags(u8 *flags)
{
	if (unlikely(tif_need_resched()))
		*flags |= TRACE_FLAG_NEED_RESCHED;
	if (unlikely(test_preempt_need_resched()))
		*flags |= TRACE_FLAG_PREEMPT_RESCHED;
#if defined(HAVE_LAZY_FLAG) && defined(CONFIG_ARCH_HAS_PREEMPT_LAZY)
	if (unlikely(test_thread_flag(TIF_NEED_RESCHED_LAZY)))
		*flags |= TRACE_FLAG_NEED_RESCHED_LAZY;
#endif
}

#endif

#endif /* RINGTAP_COMPAT_ENTRY_H */
