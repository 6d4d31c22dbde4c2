/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds and prints JSON with json-c. The program exits if memory runs out. */
#ifndef RINGTAP_UTIL_JSON_H
#define RINGTAP_UTIL_JSON_H

#include <json_object.h>

#include "util/buf.h"

struct json_object *json_new_object(void);

/* The parent owns each value that these functions add. */
void json_add_text(struct json_object *object, const char *key,
		   const char *text);
void json_add_u64(struct json_object *object, const char *key, u64 value);
void json_add_s64(struct json_object *object, const char *key, s64 value);
void json_add_decimal(struct json_object *object, const char *key, double value,
		      int decimals);
void json_add_bool(struct json_object *object, const char *key, bool value);
void json_add_null(struct json_object *object, const char *key);
struct json_object *json_add_object(struct json_object *object,
				    const char *key);
struct json_object *json_add_array(struct json_object *object, const char *key);
struct json_object *json_append_object(struct json_object *array);
struct json_object *json_append_array(struct json_object *array);
void json_append_s64(struct json_object *array, s64 value);
void json_append_u64(struct json_object *array, u64 value);
void json_append_text(struct json_object *array, const char *text);

void json_put_string(struct buf *out, const char *text, size_t size);
void json_print(struct json_object *object);
void json_print_with_list(struct json_object *object, const char *key,
			  size_t count,
			  void (*fill)(struct json_object *item, size_t index,
				       const void *context),
			  const void *context);

#endif /* RINGTAP_UTIL_JSON_H */
