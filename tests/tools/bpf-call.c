// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loads a BPF program named argv[1], runs it once so that it calls a BPF
 * helper, and unloads it by exiting.
 */
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	long result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0) {
		perror("bpf");
		exit(EXIT_FAILURE);
	}
	return result;
}

int main(int argc, char **argv)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_prandom_u32 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static union bpf_attr load, run;
	static const char packet[64];

	if (argc != 2)
		return EXIT_FAILURE;
	load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	load.insns = (uintptr_t)code;
	load.insn_cnt = sizeof(code) / sizeof(*code);
	load.license = (uintptr_t) "GPL";
	snprintf(load.prog_name, sizeof(load.prog_name), "%s", argv[1]);
	run.test.prog_fd = bpf(BPF_PROG_LOAD, &load);
	run.test.data_in = (uintptr_t)packet;
	run.test.data_size_in = sizeof(packet);
	return (int)bpf(BPF_PROG_TEST_RUN, &run);
}
