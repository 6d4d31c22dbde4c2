// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/constants.h"
#include "format/dat/kept_options.h"
#include "model/swap.h"

#define OPTION_HEADER_SIZE (sizeof(u16) + sizeof(u32))

void kept_options_add(struct buf *options, u16 id, const void *data, u32 size)
{
	buf_add(options, &id, sizeof(id));
	buf_add(options, &size, sizeof(size));
	buf_add(options, data, size);
}

/*
 * Advances @option to the next option. Zero @option before the first call.
 * Returns false after the last option.
 */
bool kept_options_next(const struct buf *options, struct kept_option *option)
{
	const char *header = option->data ? option->data + option->size :
					    buf_text(options);
	size_t left = buf_text(options) + options->size - header;

	if (left < OPTION_HEADER_SIZE)
		return false;
	*option = (struct kept_option){ load_u16(header),
					load_u32(header + sizeof(u16)),
					header + OPTION_HEADER_SIZE };
	return option->id != DAT_OPTION_DONE &&
	       option->size <= left - OPTION_HEADER_SIZE;
}

/*
 * Byte-swaps the numbers in @data. Each digit of @widths is the size of one
 * number in bytes, and the last digit applies to all remaining numbers.
 */
static void swap_numbers(char *data, size_t size, const char *widths)
{
	size_t width;

	for (; (width = *widths - '0') <= size; widths += !!widths[1]) {
		swap_bytes(data, width);
		data += width;
		size -= width;
	}
}

/*
 * Byte-swaps an option's data. A kept TIME_SHIFT option has only its header,
 * because apply_time_shift() removes the samples.
 */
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
