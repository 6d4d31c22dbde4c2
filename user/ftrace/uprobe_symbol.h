/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the PATH:SYMBOL of a uprobe into the PATH:OFFSET that the kernel takes. */
#ifndef RINGTAP_FTRACE_UPROBE_SYMBOL_H
#define RINGTAP_FTRACE_UPROBE_SYMBOL_H

char *uprobe_with_offset(const char *definition);

#endif /* RINGTAP_FTRACE_UPROBE_SYMBOL_H */
