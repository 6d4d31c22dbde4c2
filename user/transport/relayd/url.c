// SPDX-License-Identifier: GPL-2.0-only
/* Parses net://HOST[:CTRL[:DATA]]. */
#include <stdint.h>

#include "transport/relayd/url.h"
#include "util/log.h"
#include "util/units.h"

#define DEFAULT_CONTROL_PORT 5342
#define DEFAULT_DATA_PORT 5343

static int invalid_url(const char *text, const char *why)
{
	return fail("'%s' %s; the form is " RELAYD_SCHEME
		    "HOST[:CTRL[:DATA]], with an IPv6 address in brackets",
		    text, why);
}

/* Returns the text after the host, or NULL if the host is invalid. */
static const char *parse_host(struct relayd_url *url, const char *at)
{
	bool in_brackets = *at == '[';
	size_t length = strcspn(at + in_brackets, in_brackets ? "]" : ":/[]");

	at += in_brackets;
	if (!length || length >= sizeof(url->host) ||
	    (in_brackets && !at[length]))
		return NULL;
	memcpy(url->host, at, length);
	return at + length + in_brackets;
}

/* Returns the text after the port, or NULL if the port is invalid. */
static const char *parse_port(u16 *port, const char *at)
{
	char *digits __autofree = xstrndup(at, strcspn(at, ":/"));
	u64 number;

	if (!parse_number(digits, 1, UINT16_MAX, &number))
		return NULL;
	*port = number;
	return at + strlen(digits);
}

int relayd_url_parse(struct relayd_url *url, const char *text)
{
	const char *at = NULL;
	size_t i;

	*url = (struct relayd_url){
		.ports = { DEFAULT_CONTROL_PORT, DEFAULT_DATA_PORT },
	};
	if (starts_with(text, RELAYD_SCHEME))
		at = parse_host(url, text + strlen(RELAYD_SCHEME));
	if (!at)
		return invalid_url(text, "names no host");
	for (i = 0; i < NR_RELAYD_CHANNELS && *at == ':'; i++) {
		at = parse_port(&url->ports[i], at + 1);
		if (!at)
			return invalid_url(
				text,
				"has a port that is not a number from 1 to 65535");
	}
	if (*at && !streq(at, "/"))
		return invalid_url(
			text,
			*at == '/' ?
				"has a path (use --name to name the trace)" :
				"has extra text after the host");
	if (url->ports[RELAYD_CONTROL] == url->ports[RELAYD_DATA])
		return invalid_url(
			text, "uses the same port for both control and data");
	return 0;
}

/* Validates a URL from the command line. Failure is a usage error. */
int relayd_check_url(const char *text)
{
	struct relayd_url url;

	return relayd_url_parse(&url, text);
}
