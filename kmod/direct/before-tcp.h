/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The most frequent TCP events record their socket's cookie with a function that
 * is not exported. This makes their probes call ringtap_sock_cookie() instead.
 */
#ifndef RINGTAP_DIRECT_BEFORE_TCP_H
#define RINGTAP_DIRECT_BEFORE_TCP_H

#include <linux/types.h>

struct sock;
static __always_inline u64 ringtap_sock_cookie(struct sock *sk);
#define __sock_gen_cookie ringtap_sock_cookie

#include <linux/sock_diag.h>

static noinline u64 ringtap_make_cookie(struct sock *sk)
{
	u32 halves[2];

	/* This call gives the socket a cookie, if it has none yet. */
	sock_diag_save_cookie(sk, halves);
	return atomic64_read(&sk->sk_cookie);
}

static __always_inline u64 ringtap_sock_cookie(struct sock *sk)
{
	u64 cookie = atomic64_read(&sk->sk_cookie);

	return likely(cookie) ? cookie : ringtap_make_cookie(sk);
}

#endif /* RINGTAP_DIRECT_BEFORE_TCP_H */
