# SPDX-License-Identifier: GPL-2.0-only

obj-m := ringtap.o

# The direct lane covers these headers of include/trace/events, less the event
# classes after a colon, which need private structures or symbols.
direct-events := \
	block \
	irq \
	kmem:kmem_cache_alloc:kmem_cache_free:mm_page_alloc_extfrag:rss_stat \
	net:net_dev_xmit_timeout \
	power \
	sched:sched_move_numa:sched_numa_pair_template \
	signal \
	syscalls \
	task \
	timer \
	workqueue:workqueue_queue_work

direct-headers := $(foreach entry,$(direct-events),$(firstword $(subst :, ,$(entry))))
direct-skipped = $(subst :, ,$(patsubst $1:%,%,$(filter $1:%,$(direct-events))))

# These stay between tracepoints.o and probe.o: see RINGTAP_PROBE_SECTION.
generated := $(direct-headers:%=direct/events-%.o)

ringtap-y := $(addprefix kmod/, \
	main.o control.o stream_file.o recording.o watch.o marker.o tasks.o \
	notice.o ring.o direct/lane.o direct/function.o direct/syscalls.o \
	direct/tracepoints.o $(generated) direct/probe.o direct/context.o \
	stream.o instance.o \
	codec/plan.o codec/encode.o codec/writer.o codec/page.o \
	codec/transcode.o codec/values.o)

# The function tracer must not see the code that records it.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
ccflags-y := -I$(obj)/kmod/compat -I$(src)/kmod/direct

# Distributions backport, so features are found by compiling: probes/foo.c
# defines HAVE_FOO if it builds.
define filechk_features
	for probe in $(sort $(wildcard $(src)/kmod/compat/probes/*.c)); do \
		$(CC) $(c_flags) -Werror -fsyntax-only $$probe 2>/dev/null || continue; \
		echo "#define HAVE_$$(basename $$probe .c | tr a-z A-Z) 1"; \
	done
endef

$(obj)/kmod/compat/features.h: FORCE
	$(call filechk,features)

$(addprefix $(obj)/,$(ringtap-y)): $(obj)/kmod/compat/features.h

quiet_cmd_try_header = GEN     $@
      cmd_try_header = $(CONFIG_SHELL) $< $@ $* "$(call direct-skipped,$*)" \
	$(objtree)/Module.symvers $(NM) $(CC) $(filter-out -Wp$(comma)-MMD%,$(c_flags)) -DMODULE

$(obj)/kmod/direct/events-%.c: $(addprefix $(src)/kmod/direct/,try-header generate.h probe.h) \
		$(obj)/kmod/compat/features.h FORCE
	$(call if_changed,try_header)

targets += $(direct-headers:%=kmod/direct/events-%.c)
clean-files := kmod/compat/features.h kmod/direct/events-*.log
