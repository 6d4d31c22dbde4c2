// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/constants.h"
#include "format/dat/kept_options.h"

#define HEAD_SIZE (sizeof(u16) + sizeof(u32))

void kept_options_add(struct buf *options, u16 id, const void *data, u32 size)
{
	buf_add(options, &id, sizeof(id));
	buf_add(options, &size, sizeof(size));
	buf_add(options, data, size);
}

/* @option is all zeros before the first. Returns false after the last. */
bool kept_options_next(const struct buf *options, struct kept_option *option)
{
	const char *head = option->data ? option->data + option->size :
					  buf_text(options);
	size_t left = buf_text(options) + options->size - head;

	if (left < HEAD_SIZE)
		return false;
	*option = (struct kept_option){ load_u16(head),
					load_u32(head + sizeof(u16)),
					head + HEAD_SIZE };
	return option->id != DAT_OPTION_DONE &&
	       option->size <= left - HEAD_SIZE;
}

/* Each digit of @widths is a number; the last one repeats to the end. */
static void swap_numbers(char *data, size_t size, const char *widths)
{
	size_t width;

	for (; (width = *widths - '0') <= size; widths += !!widths[1]) {
		swap_bytes(data, width);
		data += width;
		size -= width;
	}
}

/* A TIME_SHIFT that is kept has no tables. */
void kept_option_swap(u16 id, char *data, size_t size)
{
	size_t name_size = min_u64(strnlen(data, size) + 1, size);

	if (id == DAT_OPTION_TRACEID || id == DAT_OPTION_TIME_SHIFT)
		swap_numbers(data, size, "84");
	else if (id == DAT_OPTION_TSC2NSEC)
		swap_numbers(data, size, "448");
	else if (id == DAT_OPTION_GUEST)
		swap_numbers(data + name_size, size - name_size, "84");
}
