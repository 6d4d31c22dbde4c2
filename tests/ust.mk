# SPDX-License-Identifier: GPL-2.0-only

build/tools/ust-turns: tool_flags = $(shell $(PKG_CONFIG) --cflags --libs lttng-ust)
