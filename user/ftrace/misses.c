// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/misses.h"

/*
 * Saves the current counts, so that earlier misses do not count as lost events.
 */
void misses_start(struct misses *misses)
{
	kprobe_counts_free(&misses->known);
	kprobe_counts_read(&misses->known);
}

static bool is_enabled(const struct instance *instance, const char *name)
{
	char *file __autofree = xasprintf("events/%s/enable", name);
	struct buf value __autobuf = {};

	return !instance_read(instance, file, &value) &&
	       *buf_text(&value) == '1';
}

static void add_unreported(struct misses *misses,
			   const struct kprobe_count *probe, u64 count)
{
	if (!kprobe_counts_find(&misses->unreported, probe->name))
		vec_push(
			&misses->unreported,
			(struct kprobe_count){ .name = xstrdup(probe->name),
					       .is_return = probe->is_return });
	kprobe_counts_find(&misses->unreported, probe->name)->misses += count;
}

/*
 * Returns how many events the enabled probes have missed since the last call.
 */
u64 misses_update(struct misses *misses, const struct instance *instance)
{
	const struct kprobe_count *probe;
	struct kprobe_counts now = {};
	u64 sum = 0;

	kprobe_counts_read(&now);
	vec_for_each(probe, &now) {
		const struct kprobe_count *known =
			kprobe_counts_find(&misses->known, probe->name);

		if (!known || probe->misses <= known->misses ||
		    !is_enabled(instance, probe->name))
			continue;
		add_unreported(misses, probe, probe->misses - known->misses);
		sum += probe->misses - known->misses;
	}
	kprobe_counts_free(&misses->known);
	misses->known = now;
	return sum;
}

void misses_report(struct misses *misses, struct strings *warnings)
{
	const struct kprobe_count *probe;

	vec_for_each(probe, &misses->unreported)
		vec_push(
			warnings,
			xasprintf(
				"the probe %s missed %llu events, counted before any filter; %s",
				probe->name, probe->misses,
				probe->is_return ?
					"raise its maxactive, as in 'r4096:NAME PLACE'" :
					"it cannot fire inside another probe, so use fewer probes or another place"));
	kprobe_counts_free(&misses->unreported);
}

void misses_free(struct misses *misses)
{
	kprobe_counts_free(&misses->known);
	kprobe_counts_free(&misses->unreported);
}
