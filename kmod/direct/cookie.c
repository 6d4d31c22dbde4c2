// SPDX-License-Identifier: GPL-2.0-only
/*
 * The most frequent TCP events record their socket's cookie with a function that
 * is not exported. generate.h makes them call this one instead.
 */
#define __sock_gen_cookie ringtap_sock_cookie

#include <linux/sock_diag.h>

static noinline u64 make_cookie(struct sock *sk)
{
	u32 halves[2];

	/* This call gives the socket a cookie, if it has none yet. */
	sock_diag_save_cookie(sk, halves);
	return atomic64_read(&sk->sk_cookie);
}

u64 ringtap_sock_cookie(struct sock *sk)
{
	return atomic64_read(&sk->sk_cookie) ?: make_cookie(sk);
}
