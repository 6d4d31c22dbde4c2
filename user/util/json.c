// SPDX-License-Identifier: GPL-2.0-only
#include <linkhash.h>
#include <stdio.h>

#include "util/json.h"

struct json_object *json_new_object(void)
{
	/* The default hash needs a random seed, and waits seconds for it after a boot. */
	json_global_set_string_hash(JSON_C_STR_HASH_PERLLIKE);
	return check_allocation(json_object_new_object());
}

static struct json_object *add(struct json_object *object, const char *key,
			       struct json_object *value)
{
	int err = json_object_object_add(object, key, check_allocation(value));

	return check_allocation(err ? NULL : value);
}

static struct json_object *append(struct json_object *array,
				  struct json_object *value)
{
	int err = json_object_array_add(array, check_allocation(value));

	return check_allocation(err ? NULL : value);
}

/*
 * @text may hold any bytes; json_print() escapes those that are not UTF-8. NULL
 * becomes null.
 */
void json_add_text(struct json_object *object, const char *key,
		   const char *text)
{
	if (text)
		add(object, key, json_object_new_string(text));
	else
		json_add_null(object, key);
}

void json_add_u64(struct json_object *object, const char *key, u64 value)
{
	add(object, key, json_object_new_uint64(value));
}

void json_add_s64(struct json_object *object, const char *key, s64 value)
{
	add(object, key, json_object_new_int64(value));
}

void json_add_decimal(struct json_object *object, const char *key, double value,
		      int decimals)
{
	char *digits __autofree = xasprintf("%.*f", decimals, value);

	add(object, key, json_object_new_double_s(value, digits));
}

void json_add_bool(struct json_object *object, const char *key, bool value)
{
	add(object, key, json_object_new_boolean(value));
}

void json_add_null(struct json_object *object, const char *key)
{
	check_allocation(json_object_object_add(object, key, NULL) ? NULL :
								     object);
}

struct json_object *json_add_object(struct json_object *object, const char *key)
{
	return add(object, key, json_object_new_object());
}

struct json_object *json_add_array(struct json_object *object, const char *key)
{
	return add(object, key, json_object_new_array());
}

struct json_object *json_append_object(struct json_object *array)
{
	return append(array, json_object_new_object());
}

struct json_object *json_append_array(struct json_object *array)
{
	return append(array, json_object_new_array());
}

void json_append_s64(struct json_object *array, s64 value)
{
	append(array, json_object_new_int64(value));
}

void json_append_u64(struct json_object *array, u64 value)
{
	append(array, json_object_new_uint64(value));
}

void json_append_text(struct json_object *array, const char *text)
{
	append(array, json_object_new_string(text));
}

/*
 * Adds the text of @object to @out, and frees @object. json-c copies invalid
 * UTF-8 and C1 control characters unchanged, so they are escaped here.
 */
static void serialize(struct buf *out, struct json_object *object, int flags)
{
	const char *json = json_object_to_json_string_ext(
		object, flags | JSON_C_TO_STRING_SPACED |
				JSON_C_TO_STRING_NOSLASHESCAPE);

	buf_add_visible_json(out, check_allocation((void *)json));
	json_object_put(object);
}

/* Appends any @size bytes as a JSON string. Most need no escape, and are copied. */
void json_put_string(struct buf *out, const char *text, size_t size)
{
	char *quoted;
	size_t i;

	for (i = 0; i < size; i++) {
		if (text[i] < ' ' || text[i] > '~' || text[i] == '"' ||
		    text[i] == '\\') {
			serialize(out,
				  check_allocation(json_object_new_string_len(
					  text, (int)size)),
				  JSON_C_TO_STRING_PLAIN);
			return;
		}
	}
	quoted = buf_reserve(out, size + 2);
	quoted[0] = quoted[size + 1] = '"';
	memcpy(quoted + 1, text, size);
	buf_resize(out, out->size + size + 2);
}

/* Prints @object to standard output, and frees it. */
void json_print(struct json_object *object)
{
	struct buf out __autobuf = {};

	serialize(&out, object, JSON_C_TO_STRING_PRETTY);
	puts(out.data);
}

/*
 * Like json_print(), with a list of @count objects as the last member. @object
 * must not be empty. json-c needs kilobytes for each object, so @fill makes the
 * items one at a time, and each is printed on a line of its own.
 */
void json_print_with_list(struct json_object *object, const char *key,
			  size_t count,
			  void (*fill)(struct json_object *item, size_t index,
				       const void *context),
			  const void *context)
{
	struct buf out __autobuf = {};
	size_t i;

	serialize(&out, object, JSON_C_TO_STRING_PRETTY);
	buf_resize(&out, out.size - strlen("\n}"));
	printf("%s,\n  \"%s\": [", out.data, key);
	for (i = 0; i < count; i++) {
		struct json_object *item = json_new_object();

		fill(item, i, context);
		buf_resize(&out, 0);
		serialize(&out, item, JSON_C_TO_STRING_PLAIN);
		printf("%s\n    %s", i ? "," : "", out.data);
	}
	puts("\n  ]\n}");
}
