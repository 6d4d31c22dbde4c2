/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Basic definitions for the codec, which builds in the kernel and in user
 * space.
 */
#ifndef RINGTAP_CODEC_BASE_H
#define RINGTAP_CODEC_BASE_H

#include "../uapi/ringtap.h"

#ifdef __KERNEL__
#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/stddef.h>
#include <asm/barrier.h>
#else
#include "user_space.h"
#endif

#define RINGTAP_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Unaligned loads and stores. Fields in records and packets are not aligned. */
#define RINGTAP_ACCESSORS(type)                                        \
	static __always_inline type load_##type(const void *from)      \
	{                                                              \
		type value;                                            \
		__builtin_memcpy(&value, from, sizeof(value));         \
		return value;                                          \
	}                                                              \
	static __always_inline void store_##type(void *to, type value) \
	{                                                              \
		__builtin_memcpy(to, &value, sizeof(value));           \
	}

RINGTAP_ACCESSORS(u16)
RINGTAP_ACCESSORS(u32)
RINGTAP_ACCESSORS(u64)

/* Offsets of the common fields at the start of every ftrace record. */
#define RECORD_TYPE 0
#define RECORD_FLAGS 2
#define RECORD_PREEMPT_COUNT 3
#define RECORD_TID 4
#define RECORD_HEAD_SIZE 8

/* Flags, preempt count and thread id follow each CTF event header. */
#define RINGTAP_COMMON_SIZE (RECORD_HEAD_SIZE - RECORD_FLAGS)

/* Bits of RECORD_FLAGS. */
#define RECORD_IRQS_OFF 0x01
#define RECORD_IN_HARDIRQ 0x08
#define RECORD_IN_SOFTIRQ 0x10
#define RECORD_IN_NMI 0x40
#define RECORD_IN_INTERRUPT \
	(RECORD_IN_HARDIRQ | RECORD_IN_SOFTIRQ | RECORD_IN_NMI)

#endif /* RINGTAP_CODEC_BASE_H */
