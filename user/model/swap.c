// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "codec/page.h"
#include "model/swap.h"
#include "util/sort.h"

#define WORD sizeof(u32)

struct printk_format {
	u64 address;
	const char *text;
};

/**
 * struct swapper - the tables that locate the numbers in a record
 * @trace: the trace, which the caller owns
 * @formats: trace_printk() formats, sorted by address; each ends at a newline
 * @layouts: for each id, the class parsed from its format with no style applied
 */
struct swapper {
	const struct trace *trace;
	VEC(struct printk_format) formats;
	struct event_class *layouts[RINGTAP_EXTENDED_ID];
};

void swap_bytes(void *data, size_t size)
{
	u8 *bytes = data;
	size_t i;

	for (i = 0; i < size / 2; i++) {
		u8 byte = bytes[i];

		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = byte;
	}
}

/* Swaps a number in place, and returns its value in native byte order. */
static u64 swap_number(void *data, size_t size, enum swap_direction direction)
{
	u64 before = load_number(data, size);

	swap_bytes(data, size);
	return direction == TO_FOREIGN ? before : load_number(data, size);
}

static void swap_array(u8 *data, size_t size, size_t width)
{
	for (; width > 1 && size >= width; data += width, size -= width)
		swap_bytes(data, width);
}

static int by_address(const void *left, const void *right)
{
	const struct printk_format *a = left, *b = right;

	return compare_u64(a->address, b->address);
}

/* The texts of @trace must be loaded, and @trace must outlive the swapper. */
struct swapper *swapper_open(const struct trace *trace)
{
	struct swapper *swapper = xzalloc(sizeof(*swapper));
	const char *line = buf_text(&trace->texts[TEXT_PRINTK_FORMATS]);

	swapper->trace = trace;
	for (; *line; line += strcspn(line, "\n"), line += !!*line)
		if (starts_with(line, "0x"))
			vec_push(&swapper->formats,
				 (struct printk_format){
					 strtoull(line, NULL, 16), line });
	vec_sort(&swapper->formats, by_address);
	return swapper;
}

/*
 * Swaps the packed argument at offset *@at, and moves *@at past it. A @width of
 * 0 means a string, which is only skipped.
 */
static void swap_argument(u8 *arguments, size_t size, size_t *at, size_t width)
{
	if (!width && *at < size)
		*at += strnlen((char *)arguments + *at, size - *at) + 1;
	if (!width)
		return;
	*at = round_up(*at, min_u64(width, WORD)) + width;
	if (*at <= size)
		swap_bytes(arguments + *at - width, width);
}

/*
 * Swaps trace_printk() arguments, which the kernel's vbin_printf() has packed.
 */
static void swap_arguments(const char *format, u8 *arguments, size_t size,
			   size_t long_size)
{
	size_t at = 0;

	while (at < size && *(format += strcspn(format, "%\n")) == '%') {
		size_t width = sizeof(u32);

		for (format++;
		     *format && strchr("-+ #.0123456789*hlLzZt", *format);
		     format++) {
			if (*format == '*')
				swap_argument(arguments, size, &at, WORD);
			else if (*format == 'h')
				width = format[-1] == 'h' ? 1 : sizeof(u16);
			else if (*format == 'L' ||
				 (*format == 'l' && format[-1] == 'l'))
				width = sizeof(u64);
			else if (isalpha((u8)*format))
				width = long_size;
		}
		if (*format == 'c')
			width = 1;
		else if (*format == 's')
			width = 0;
		/*
		 * If a %p extension dereferences the pointer, the kernel stores
		 * text.
		 */
		else if (*format == 'p')
			width = isalnum((u8)format[1]) &&
						!strchr("SsFfxKe", format[1]) ?
					0 :
					long_size;
		if (isalpha((u8)*format))
			swap_argument(arguments, size, &at, width);
		format += *format == '%';
	}
}

static void swap_bprint(const struct swapper *swapper, u64 address,
			u8 *arguments, size_t size)
{
	const struct printk_format key = { address }, *format = NULL;

	if (swapper->formats.count)
		format = bsearch(&key, swapper->formats.items,
				 swapper->formats.count, sizeof(key),
				 by_address);
	if (format)
		swap_arguments(format->text, arguments, size,
			       swapper->trace->long_size);
	else
		swap_array(arguments, size, WORD);
}

static const struct event_class *find_layout(struct swapper *swapper, u32 id)
{
	const struct trace *trace = swapper->trace;
	const struct event_class *class = schema_find(&trace->schema, id);

	if (class && !swapper->layouts[id])
		swapper->layouts[id] = event_class_parse(
			class->system, class->format.data, trace->long_size);
	return class ? swapper->layouts[id] : NULL;
}

static void swap_located(const struct field *field, size_t width, u8 *record,
			 size_t size, enum swap_direction direction)
{
	u32 locator = swap_number(record + field->op.offset, WORD, direction);
	size_t start = field->op.base + (locator & 0xffff);

	if (start + (locator >> 16) <= size)
		swap_array(record + start, locator >> 16, width);
}

/*
 * Swaps the fields of a record in place. Fields with a fixed byte order, such
 * as __be32, and bytes that belong to no field stay unchanged.
 */
void swap_record(struct swapper *swapper, u8 *record, size_t size,
		 enum swap_direction direction)
{
	const struct event_class *layout;
	const struct field *field;
	u64 last_number = 0;
	size_t done = 0;

	if (size < RECORD_HEAD_SIZE)
		return;
	swap_bytes(record + RECORD_TID, sizeof(u32));
	layout = find_layout(swapper, swap_number(record + RECORD_TYPE,
						  sizeof(u16), direction));
	if (!layout)
		return;

	vec_for_each(field, &layout->fields) {
		const struct ringtap_op *op = &field->op;
		size_t width = field->order == ORDER_OF_TRACE ? field->width :
								1;
		bool is_located = op->kind == RINGTAP_OP_LOC_TEXT ||
				  op->kind == RINGTAP_OP_LOC_ARRAY;
		size_t end = is_located			? op->offset + WORD :
			     op->kind > RINGTAP_OP_TEXT ? size :
							  op->offset + op->size;
		u8 *data = record + op->offset;

		/* If two fields overlap, only the first is swapped. */
		if (op->offset < done || op->offset >= end || end > size)
			continue;
		done = end;
		if (is_located)
			swap_located(field, width, record, size, direction);
		else if (field->form == FIELD_INTEGER)
			last_number = swap_number(data, width, direction);
		else if (streq(layout->name, "bprint"))
			swap_bprint(swapper, last_number, data,
				    end - op->offset);
		else
			swap_array(data, end - op->offset, width);
	}
}

/*
 * Swaps the header word of a ring buffer entry. The order of its two bit
 * fields, type and time delta, depends on the byte order too. Returns the word
 * in native form.
 */
static u32 swap_entry(u8 *entry, enum swap_direction direction)
{
	bool to_big = (direction == TO_NATIVE) == RINGTAP_BIG_ENDIAN;
	unsigned int bits = to_big ? RING_TYPE_BITS : RING_DELTA_BITS;
	u32 before = load_u32(entry);
	u32 word = direction == TO_NATIVE ? __builtin_bswap32(before) : before;

	word = word >> bits | word << (32 - bits);
	store_u32(entry,
		  direction == TO_NATIVE ? word : __builtin_bswap32(word));
	return direction == TO_NATIVE ? word : before;
}

/*
 * Swaps a ring buffer page in place. This stops silently at a malformed entry,
 * because the code that reads the page detects the same damage.
 */
void swap_page(struct swapper *swapper, u8 *page, size_t size,
	       enum swap_direction direction)
{
	size_t long_size = swapper->trace->long_size;
	size_t at = sizeof(u64) + long_size, end;
	u64 commit;

	if (size < at)
		return;
	swap_bytes(page, sizeof(u64));
	commit = swap_number(page + sizeof(u64), long_size, direction);
	end = at + (commit & RING_COMMIT_SIZE);
	if (commit & RING_COMMIT_COUNTED && end + long_size <= size)
		swap_bytes(page + end, long_size);

	for (end = min_u64(end, size); at + WORD <= end;) {
		u32 word = swap_entry(page + at, direction);
		u32 type = ring_entry_type(word);
		size_t length = type * WORD;

		at += WORD;
		if (type == RING_TYPE_PADDING && !ring_entry_delta(word))
			break;
		if (type == RING_TYPE_LONG_DATA || type > RING_TYPE_MAX_DATA) {
			if (at + WORD > end)
				break;
			length = swap_number(page + at, WORD, direction) - WORD;
			at += WORD;
		}
		if (type > RING_TYPE_PADDING)
			continue;
		if (length > end - at)
			break;
		if (type != RING_TYPE_PADDING)
			swap_record(swapper, page + at, length, direction);
		at += length;
	}
}

void swapper_close(struct swapper *swapper)
{
	struct event_class **class;

	if (!swapper)
		return;
	vec_for_each(class, &swapper->trace->schema.classes)
		event_class_free(swapper->layouts[(*class)->plan->id]);
	free(swapper->formats.items);
	free(swapper);
}
