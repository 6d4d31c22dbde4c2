/* SPDX-License-Identifier: GPL-2.0-only */
/* The constants of trace-cmd's file format. */
#ifndef RINGTAP_FORMAT_DAT_CONSTANTS_H
#define RINGTAP_FORMAT_DAT_CONSTANTS_H

#define DAT_MAGIC "\x17\x08\x44tracing"
#define DAT_MAGIC_SIZE 10

/* Each mark is ten bytes long, including its NUL. */
#define DAT_MARK_SIZE 10
#define DAT_MARK_OPTIONS "options  "
#define DAT_MARK_LATENCY "latency  "
#define DAT_MARK_FLYRECORD "flyrecord"

/*
 * A PROCMAPS option that begins with this line holds TEXT_MAPPINGS. trace-cmd
 * reads the line as a process with no mappings and ignores the rest, whereas it
 * would warn of an option with a new id.
 */
#define DAT_MAPPINGS_HEAD "0 0 ringtap-mappings\n"

enum dat_option {
	DAT_OPTION_DONE = 0,
	DAT_OPTION_DATE = 1,
	DAT_OPTION_CPUSTAT = 2,
	DAT_OPTION_BUFFER = 3,
	DAT_OPTION_TRACECLOCK = 4,
	DAT_OPTION_UNAME = 5,
	DAT_OPTION_HOOK = 6,
	DAT_OPTION_OFFSET = 7,
	DAT_OPTION_CPUCOUNT = 8,
	DAT_OPTION_VERSION = 9,
	DAT_OPTION_PROCMAPS = 10,
	DAT_OPTION_TRACEID = 11,
	DAT_OPTION_TIME_SHIFT = 12,
	DAT_OPTION_GUEST = 13,
	DAT_OPTION_TSC2NSEC = 14,
	DAT_OPTION_STRINGS = 15,
	DAT_OPTION_HEADER_INFO = 16,
	DAT_OPTION_FTRACE_EVENTS = 17,
	DAT_OPTION_EVENT_FORMATS = 18,
	DAT_OPTION_KALLSYMS = 19,
	DAT_OPTION_PRINTK = 20,
	DAT_OPTION_CMDLINES = 21,
	DAT_OPTION_BUFFER_TEXT = 22,
	DAT_OPTION_BTF_FILE = 23,
	DAT_OPTION_LAST_BOOT_INFO = 24,
	DAT_OPTION_MODULES_FILE = 25,
};

/* The blocks that both versions have. Version 7 gives each one a section. */
#define DAT_NR_BLOCKS (DAT_OPTION_CMDLINES - DAT_OPTION_HEADER_INFO + 1)
#define DAT_SECTION_HEADER_SIZE 16
#define DAT_SECTION_IS_COMPRESSED 1u

enum dat_compression {
	DAT_PLAIN,
	DAT_ZSTD,
	DAT_ZLIB,
};

/* Returns the name that a version 7 file has in its header. */
static inline const char *dat_compression_name(enum dat_compression algorithm)
{
	if (algorithm == DAT_PLAIN)
		return "none";
	return algorithm == DAT_ZSTD ? "zstd" : "zlib";
}

#endif /* RINGTAP_FORMAT_DAT_CONSTANTS_H */
