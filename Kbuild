# SPDX-License-Identifier: GPL-2.0-only

obj-m := ringtap.o

# The headers with the most frequent events. These get inline probes too, which
# are faster but much larger.
common-headers := block filemap irq kmem net power sched signal syscalls task tcp \
	timer workqueue $(if $(CONFIG_X86),irq_vectors)

# The direct lane covers every header of include/trace/events that builds. For a
# quicker build, set DIRECT_HEADERS to "common" or to other headers' names.
all-headers := $(basename $(notdir $(wildcard $(srctree)/include/trace/events/*.h))) \
	$(if $(CONFIG_X86),exceptions)
DIRECT_HEADERS ?= common $(all-headers)
direct-headers := $(sort $(patsubst common,$(common-headers),$(DIRECT_HEADERS)))

ifneq ($(wildcard $(srctree)/include/trace/stages),)
# The events-*.o objects must be linked between tracepoints.o and general.o: see
# RINGTAP_PROBE_SECTION.
direct := $(addprefix direct/, \
	lane.o function.o graph.o calls.o stacks.o syscalls.o user_memory.o \
	tracepoints.o $(direct-headers:%=events-%.o) general.o \
	context.o preemption.o $(if $(CONFIG_X86_64),clock.o))
else
direct := direct/stub.o
endif

ringtap-y := $(addprefix kmod/, \
	main.o control.o permission.o stream_file.o recording.o monitor.o marker.o \
	tasks.o notification.o module_unload.o ring.o event_table.o $(direct) \
	cgroup_watch.o cgroup_log.o stream.o wakeup.o instance.o \
	codec/plan.o codec/encode.o codec/writer.o codec/page.o \
	codec/transcode.o codec/values.o)

# Do not let the function tracer trace this module, which would recurse.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
ccflags-y := -I$(obj)/kmod/compat -I$(src)/kmod/direct \
	-I$(srctree)/arch/$(SRCARCH)/include/asm/trace

symvers := $(objtree)/Module.symvers
# Trial builds drop link-time optimisation, because choose-classes needs machine
# code for objdump to read.
trial_cc = $(CC) -DMODULE \
	$(filter-out -Wp$(comma)-MMD% $(CC_FLAGS_LTO) $(CC_FLAGS_CFI),$(c_flags))

# Distributions backport features, so version numbers are not reliable. Instead,
# HAVE_FOO is defined if compat/probes/foo.c compiles.
features := $(patsubst $(src)/%.c,%.found,$(sort $(wildcard $(src)/kmod/compat/probes/*.c)))

quiet_cmd_feature = PROBE   $@
      cmd_feature = if $(trial_cc) -Werror -fsyntax-only $< 2>/dev/null; then \
	echo "$(pound)define HAVE_$$(echo $(*F) | tr a-z A-Z) 1"; fi >$@

$(obj)/%.found: $(src)/%.c $(symvers) FORCE
	$(call if_changed,feature)

# A function can be declared but not exported, so check Module.symvers too.
define filechk_features
	cat $(filter %.found,$^); \
	if grep -qw ftrace_free_filter $(symvers); then \
		echo "$(pound)define HAVE_FREE_FILTER_EXPORT 1"; fi
endef

$(obj)/kmod/compat/features.h: $(addprefix $(obj)/,$(features)) FORCE
	$(call filechk,features)

$(addprefix $(obj)/,$(ringtap-y)): $(obj)/kmod/compat/features.h

# An architecture keeps the headers of its own events in asm/trace.
arch-headers := $(srctree)/arch/$(SRCARCH)/include/asm/trace
header_folder = $(if $(wildcard $(arch-headers)/$*.h),asm/trace,trace/events)

quiet_cmd_choose_classes = GEN     $@
      cmd_choose_classes = $(CONFIG_SHELL) $< $@ $(header_folder)/$*.h \
	$(if $(filter $*,$(common-headers)),common,other) $(symvers) $(OBJDUMP) $(trial_cc)

# Debug information for so much of the kernel's own code would slow the build down.
$(foreach header,$(filter-out $(common-headers),$(direct-headers)), \
	$(eval CFLAGS_kmod/direct/events-$(header).o := -g0))

$(obj)/kmod/direct/events-%.c: $(addprefix $(src)/kmod/direct/,choose-classes generate.h probe.h) \
		$(obj)/kmod/compat/features.h $(symvers) FORCE
	$(call if_changed,choose_classes)

targets += $(features) $(direct-headers:%=kmod/direct/events-%.c)
clean-files := kmod/compat/features.h kmod/direct/events-*.log
