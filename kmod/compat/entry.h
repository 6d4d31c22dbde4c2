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

static __always_inline bool compat_has_resched_flags(void)
{
	return true;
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

#if defined(HAVE_LAZY_FLAG) && defined(CONFIG_ARCH_HAS_PREEMPT_LAZY)
#define COMPAT_TIF_LAZY _TIF_NEED_RESCHED_LAZY
#define COMPAT_FLAG_LAZY TRACE_FLAG_NEED_RESCHED_LAZY
#else
#define COMPAT_TIF_LAZY 0
#define COMPAT_FLAG_LAZY 0
#endif

/* A quick test. If it is false, compat_put_resched_flags() would do nothing. */
static __always_inline bool compat_has_resched_flags(void)
{
	return read_thread_flags() & (_TIF_NEED_RESCHED | COMPAT_TIF_LAZY) ||
	       test_preempt_need_resched();
}

static __always_inline void compat_put_resched_flags(u8 *flags)
{
	if (tif_need_resched())
		*flags |= TRACE_FLAG_NEED_RESCHED;
	if (test_preempt_need_resched())
		*flags |= TRACE_FLAG_PREEMPT_RESCHED;
	if (read_thread_flags() & COMPAT_TIF_LAZY)
		*flags |= COMPAT_FLAG_LAZY;
}

#endif

#endif /* RINGTAP_COMPAT_ENTRY_H */
