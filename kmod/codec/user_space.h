/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's types and macros that the codec needs, for user space. */
#ifndef RINGTAP_CODEC_USER_SPACE_H
#define RINGTAP_CODEC_USER_SPACE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define BIT(number) (1ul << (number))
#define noinline __attribute__((__noinline__))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define smp_store_release(p, v) __atomic_store_n(p, v, __ATOMIC_RELEASE)
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)

#endif /* RINGTAP_CODEC_USER_SPACE_H */
