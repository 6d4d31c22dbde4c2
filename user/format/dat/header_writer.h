/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Builds everything in a trace.dat except the ring buffer pages. In both versions,
 * ringtap writes a header and then a body:
 *
 *	header: blocks, options, the head of the top instance
 *	body:   its pages, the head of the next instance, its pages, ...
 *
 * An instance's head is a table of CPUs in version 6, and the start of a section
 * in version 7. A latency report ends the header, and has no body.
 */
#ifndef RINGTAP_FORMAT_DAT_HEADER_WRITER_H
#define RINGTAP_FORMAT_DAT_HEADER_WRITER_H

#include "format/dat/compressor.h"
#include "format/dat/needs.h"

/* The place of one CPU's pages, counted from the start of the body. */
struct cpu_place {
	u32 cpu;
	u64 offset;
	u64 size;
};

/* The place of an instance's head, and of the CPUs that have pages, in order. */
struct instance_place {
	u64 offset;
	VEC(struct cpu_place) cpus;
};

/**
 * struct dat_layout - where the pages are
 * @start: the file offset of the body, a multiple of the page size
 * @size: the size of the body
 * @instances: indexed by &packet_source.instance
 */
struct dat_layout {
	u64 start;
	u64 size;
	struct instance_place *instances;
};

/**
 * struct dat_header - a header under construction, and its sources
 * @trace: the trace to describe
 * @needs: tells which print formats to keep; NULL keeps all
 * @kallsyms: replaces the trace's text
 * @printk_formats: replaces the trace's text
 * @layout: where the pages are
 * @compressor: for version 7
 * @out: receives the header
 * @sections: in version 7, the offset of each block
 */
struct dat_header {
	const struct trace *trace;
	const struct dat_needs *needs;
	const struct buf *kallsyms;
	const struct buf *printk_formats;
	const struct dat_layout *layout;
	struct dat_compressor *compressor;
	struct dat_bytes out;
	u64 sections[DAT_NR_BLOCKS];
};

/**
 * struct dat_version - what differs between the versions
 * @put_blocks: appends the part of the header that does not depend on the layout
 * @put_rest: Appends the rest of the header. Its size does not depend on the
 *            start of the body.
 * @put_head: Appends the head of an instance other than the top one. Its size does
 *            not depend on the layout.
 */
struct dat_version {
	void (*put_blocks)(struct dat_header *header);
	void (*put_rest)(struct dat_header *header);
	void (*put_head)(struct dat_bytes *out, const struct dat_header *header,
			 u32 instance);
};

/* The parts that the versions share. */
void dat_put_start(struct dat_bytes *out, const struct trace *trace,
		   const char *version);
void dat_put_block(struct dat_bytes *out, const struct dat_header *header,
		   u32 id);
void dat_begin_option(struct dat_bytes *out, u16 id, size_t size);
void dat_put_options(struct dat_bytes *out, const struct trace *trace);

#endif /* RINGTAP_FORMAT_DAT_HEADER_WRITER_H */
