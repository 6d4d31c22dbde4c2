// SPDX-License-Identifier: GPL-2.0-only
#include <seccomp.h>

#include "analysis/common/syscall_names.h"
#include "format/perfetto/machine.h"

#define BUNDLE_SIZE (32 * KIB)

/*
 * Returns up to @size bytes of @text as valid UTF-8, which protobuf demands of a
 * string. The caller frees the result.
 */
char *visible_name(const char *text, size_t size)
{
	struct buf name = {};

	buf_add_visible(&name, text, strnlen(text, size), "");
	return name.data ?: xstrdup("");
}

/* Returns NULL if Perfetto has no table of the architecture's system calls. */
static const char *name_architecture(u32 architecture)
{
	switch (architecture) {
	case SCMP_ARCH_X86:
		return "i686";
	case SCMP_ARCH_X86_64:
		return "x86_64";
	case SCMP_ARCH_ARM:
		return "armv7l";
	case SCMP_ARCH_AARCH64:
		return "aarch64";
	default:
		return NULL;
	}
}

/* Perfetto assumes Linux 4.4 if it cannot read the version. */
static u32 find_old_preempted(const Pf__Uname *uname)
{
	unsigned long major, minor;
	char *end;

	if (!uname->release || !streq(uname->system, "Linux"))
		return 0x800;
	major = strtoul(uname->release, &end, 10);
	minor = strtoul(end + (*end == '.'), &end, 10);
	if (major < 4 || (major == 4 && minor < 8) || (*end && *end != '.'))
		return 0x800;
	return major == 4 && minor < 14 ? 0x1000 : 0;
}

/* Writes the kernel's version and architecture, by which Perfetto reads events. */
void machine_describe(struct perfetto_machine *machine)
{
	const struct buf *text = &machine->trace->texts[TEXT_UNAME];
	char *line __autofree = visible_name(buf_text(text), text->size);
	const char *known = name_architecture(architecture_of(machine->trace));
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__System system = PF__SYSTEM__INIT;
	Pf__Uname uname = PF__UNAME__INIT;
	struct strings words = {};

	strings_split(&words, line, " ");
	if (words.count >= 4) {
		uname.system = words.items[0];
		system.name = words.items[1];
		uname.release = words.items[2];
		uname.architecture = (char *)known ?:
						     words.items[words.count - 1];
		system.uname = &uname;
	}
	machine->has_call_names = known && system.uname;
	machine->old_preempted = find_old_preempted(&uname);
	system.has_nr_cpus = true;
	system.nr_cpus = machine->trace->nr_cpus;
	packet.system = &system;
	/* The file's first packet has started the first machine's sequence. */
	packet.has_sequence_flags = !!machine->id;
	packet.sequence_flags = 1;
	machine_add_packet(machine, &packet);
	strings_free(&words);
}

/* @number must be below PERFETTO_MAX_CPUS. */
struct machine_cpu *machine_cpu(struct perfetto_machine *machine, u32 number)
{
	struct machine_cpu **cpu = &machine->cpus[number];

	if (unlikely(!*cpu)) {
		*cpu = xzalloc(sizeof(**cpu));
		(*cpu)->number = number;
	}
	return *cpu;
}

void machine_add_packet(const struct perfetto_machine *machine,
			Pf__Packet *packet)
{
	packet_file_add(machine->file, machine->id, packet);
}

void machine_end_bundle(const struct perfetto_machine *machine,
			struct machine_cpu *cpu)
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Bundle last_part = PF__BUNDLE__INIT;

	if (!cpu->bundle.size)
		return;
	last_part.has_cpu = true;
	last_part.cpu = cpu->number;
	message_append(&cpu->bundle, &last_part.base);
	packet.has_bundle = true;
	packet.bundle = bytes_of(&cpu->bundle);
	machine_add_packet(machine, &packet);
	buf_resize(&cpu->bundle, 0);
}

void machine_add_to_bundle(const struct perfetto_machine *machine,
			   struct machine_cpu *cpu, const Pf__Bundle *part)
{
	message_append(&cpu->bundle, &part->base);
	if (cpu->bundle.size > BUNDLE_SIZE)
		machine_end_bundle(machine, cpu);
}

/* Sets the time and the thread of @event, and adds it to its CPU's bundle. */
void machine_add_event(const struct place *place, Pf__Event *event)
{
	Pf__Bundle part = PF__BUNDLE__INIT;

	event->time = place->time;
	event->tid = event_tid(place->event);
	part.event = event;
	machine_add_to_bundle(place->machine, place->cpu, &part);
}

/* Writes the symbol if it is new. @address must have had the moves applied. */
u64 machine_symbol_id(struct perfetto_machine *machine, u64 address)
{
	Pf__Symbols__Symbol symbol = PF__SYMBOLS__SYMBOL__INIT;
	Pf__Symbols symbols = PF__SYMBOLS__INIT;
	Pf__Packet packet = PF__PACKET__INIT;
	u64 *id = map_find(&machine->symbol_ids, &address, sizeof(address));

	if (id)
		return *id;
	id = xzalloc(sizeof(*id));
	symbol.id = *id = ++machine->nr_symbols;
	map_add(&machine->symbol_ids, &address, sizeof(address), id);
	symbol.name = visible_name(
		kernel_symbols_find(&machine->symbols->kernel, address), KIB);
	symbols.kernel = &symbol;
	packet.symbols = &symbols;
	machine_add_packet(machine, &packet);
	free(symbol.name);
	return *id;
}

void machine_free(struct perfetto_machine *machine)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(machine->cpus); i++) {
		if (machine->cpus[i])
			buf_free(&machine->cpus[i]->bundle);
		free(machine->cpus[i]);
	}
	map_clear(&machine->symbol_ids, free);
	map_clear(&machine->tasks, free);
	free(machine);
}
