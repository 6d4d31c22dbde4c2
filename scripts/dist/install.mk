# SPDX-License-Identifier: GPL-2.0-only
# `make install`, `make uninstall` and `make deb`.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
RST2MAN ?= rst2man

# The module is installed under /lib/modules whatever PREFIX is, because
# modprobe looks only there.
kernel_release = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	"$(KDIR)/include/generated/utsrelease.h" 2>/dev/null)
installed_module = $(DESTDIR)/lib/modules/$(or $(kernel_release),$(shell uname -r))/updates/ringtap.ko
update_modules = $(if $(DESTDIR),,PATH=$$PATH:/sbin depmod $(kernel_release))

man_sources := $(wildcard Documentation/man/*.1.rst)
man_pages := $(man_sources:Documentation/%.rst=build/%)
# COMMAND:PAGE pairs. Each COMMAND has no manual page of its own, and gets a
# link to the PAGE that describes it.
man_links := stream:record start:record restart:stop clear:stop rotate:stop status:stop \
	reset:stop extract:snapshot info:report repair:convert doctor:list check-events:list
man_dir = $(DESTDIR)$(MANDIR)/man1

build/man/%: Documentation/man/%.rst
	@mkdir -p $(@D)
	$(RST2MAN) --strict $< $@

.PHONY: man
man: $(man_pages)

.PHONY: install install-program install-module
install: install-program install-module

install-program: ringtap $(man_pages)
	install -D -m 755 ringtap "$(DESTDIR)$(BINDIR)/ringtap"
	install -D -m 644 kmod/uapi/ringtap.h "$(DESTDIR)$(INCLUDEDIR)/linux/ringtap.h"
	install -D -m 644 scripts/dist/completion.bash \
		"$(DESTDIR)$(DATADIR)/bash-completion/completions/ringtap"
	install -D -m 644 -t "$(man_dir)" $(man_pages)
	for link in $(man_links); do \
		ln -sf ringtap-$${link#*:}.1 "$(man_dir)/ringtap-$${link%:*}.1" || exit; done
	install -D -m 644 -t "$(DESTDIR)$(UNITDIR)" scripts/dist/ringtap@.service \
		scripts/dist/ringtap-group@.service
	sed -i 's|@BINDIR@|$(BINDIR)|' "$(DESTDIR)$(UNITDIR)/ringtap@.service"

install-module: ringtap.ko
	install -D -m 644 ringtap.ko "$(installed_module)"
	$(update_modules)

.PHONY: uninstall
uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/ringtap" "$(DESTDIR)$(INCLUDEDIR)/linux/ringtap.h" \
		"$(DESTDIR)$(DATADIR)/bash-completion/completions/ringtap" \
		"$(DESTDIR)$(UNITDIR)/ringtap@.service" \
		"$(DESTDIR)$(UNITDIR)/ringtap-group@.service"
	for page in $(notdir $(man_pages)); do rm -f "$(man_dir)/$$page"; done
	for link in $(man_links); do rm -f "$(man_dir)/ringtap-$${link%:*}.1"; done
	if [ -e "$(installed_module)" ]; then rm "$(installed_module)" && $(or $(update_modules),:); fi

.PHONY: deb
deb:
	@scripts/install-deps build deb
	@env -u MAKEFLAGS -u MAKELEVEL scripts/build-deb build/deb

# One test installs from a git clone, so it does not see uncommitted changes.
.PHONY: check-install
check-install: KERNELS = 6.1
check-install: deb
	$(call set_up,ringtap $(test_tools))
	@scripts/fetch-kernel $(firstword $(KERNELS))
	@tests/run --install $(firstword $(KERNELS)) $(TESTS)
