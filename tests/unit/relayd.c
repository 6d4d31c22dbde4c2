// SPDX-License-Identifier: GPL-2.0-only
/* `-o net://`, against an lttng-relayd of the test's own on loopback. */
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "format/ctf/reader.h"
#include "numbered.h"
#include "transport/relayd/metadata.h"
#include "transport/relayd/store.h"
#include "unit.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/units.h"

#define LIVE_NS NS_PER_S
#define PATIENCE_NS (30 * NS_PER_S)

#define AWAIT(condition)                                                   \
	do {                                                               \
		u64 end_ = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;        \
		while (!(condition)) {                                     \
			if (clock_ns(CLOCK_MONOTONIC) > end_)              \
				unit_fail(__FILE__, __LINE__, "never: %s", \
					  #condition);                     \
			usleep(20000);                                     \
		}                                                          \
	} while (0)

struct collector {
	const char *host;
	u16 ports[3];
	char url[64];
	pid_t pid;
};

/* It dies with the test. */
static pid_t spawn(const char *command)
{
	pid_t pid = fork();

	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	CHECK(!chdir(unit_path("")));
	execl("/bin/sh", "sh", "-c", command, NULL);
	_exit(EXIT_FAILURE);
}

static int reap(pid_t pid)
{
	int status;

	AWAIT(waitpid(pid, &status, WNOHANG) == pid);
	return status;
}

/* Returns a socket that is bound to a free port of loopback. */
static int bind_port(u16 *port)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	CHECK(!bind(fd, &address, size) && !getsockname(fd, &address, &size));
	*port = ntohs(address.sin_port);
	return fd;
}

static bool is_listening(u16 port)
{
	return *unit_shell(
		"grep -hsE ':%04X 0+:0000 0A' /proc/net/tcp{,6} || true", port);
}

static void launch(struct collector *relayd)
{
	const char *scheme = *relayd->host == '[' ? "tcp6" : "tcp";
	char *command __autofree = xasprintf(
		"LTTNG_HOME=$PWD LTTNG_RELAYD_HEALTH=$PWD/health exec lttng-relayd -o $PWD/stored -C %s://%s:%u -D %s://%s:%u -L tcp://127.0.0.1:%u 2>>relayd.log",
		scheme, relayd->host, relayd->ports[0], scheme, relayd->host,
		relayd->ports[1], relayd->ports[2]);

	relayd->pid = spawn(command);
	AWAIT(is_listening(relayd->ports[1]) && is_listening(relayd->ports[2]));
}

static void collector_start(struct collector *relayd, const char *host)
{
	int first __autoclose = bind_port(&relayd->ports[0]);
	int second __autoclose = bind_port(&relayd->ports[1]);

	close(bind_port(&relayd->ports[2]));
	close_fd(&first);
	close_fd(&second);
	relayd->host = host;
	snprintf(relayd->url, sizeof(relayd->url), "net://%s:%u:%u", host,
		 relayd->ports[0], relayd->ports[1]);
	launch(relayd);
}

static void collector_kill(const struct collector *relayd)
{
	kill(relayd->pid, SIGKILL);
	reap(relayd->pid);
}

static void collector_stall(const struct collector *relayd)
{
	kill(relayd->pid, SIGSTOP);
	waitpid(relayd->pid, NULL, WUNTRACED);
}

static void begin(struct numbered *rec, struct collector *relayd, u64 live_ns)
{
	collector_start(relayd, "127.0.0.1");
	numbered_open(rec, relayd_store_open(relayd->url, "test", live_ns));
}

static u64 number_from(const char *command)
{
	return strtoull(unit_shell("cd %s; %s", unit_path(""), command), NULL,
			10);
}

/* As babeltrace2 counts them, over all of the collector's traces. */
static u64 count_kept(void)
{
	return number_from(
		"babeltrace2 stored -c sink.utils.counter -p step=+0 2>/dev/null | grep 'Event message' || true");
}

static u64 count_lost(void)
{
	return number_from(
		"babeltrace2 stored 2>&1 >/dev/null | awk '{ n += $4 } END { print n + 0 }'");
}

static void check_numbers(const char *command, u64 count)
{
	unit_shell(
		"cd %s; diff <(%s | grep -o 'number = [0-9]*' | cut -c10-) <(seq 0 %llu)",
		unit_path(""), command, count - 1);
}

TEST(relayd_urls)
{
	static const char *const bad[] = {
		"net://",	"net://:1",	 "net://[]",
		"net://[::1",	"net://::1",	 "net://a:",
		"net://a:0",	"net://a:65536", "net://a:1:2:3",
		"net://a/path", "net://a:5343",	 "net://[::1]x",
	};
	struct relayd_url url;
	size_t i;

	CHECK(!relayd_url_parse(&url, "net://box") && streq(url.host, "box"));
	CHECK(url.ports[0] == 5342 && url.ports[1] == 5343);
	CHECK(!relayd_url_parse(&url, "net://[::1]:7:8/"));
	CHECK(streq(url.host, "::1") && url.ports[0] == 7 && url.ports[1] == 8);
	for (i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK(relayd_check_url(bad[i]));
}

TEST(relayd_late_classes_need_no_alias)
{
	static const u8 uuid[RINGTAP_UUID_SIZE];
	struct buf text __autobuf = {}, piece __autobuf = {};
	size_t sent = 0;

	buf_puts(&text,
		 "typealias integer { size = 8; } := x8;\n\nevent {\n};\n");
	relayd_metadata_piece(&piece, &text, uuid, &sent);
	buf_resize(&piece, 0);
	relayd_metadata_piece(&piece, &text, uuid, &sent);
	CHECK_EQUAL(piece.size, 0);

	buf_puts(&text, "enum : x8 {\n\"x8 x8\" = 1,\n} _Ax8[0x8];\n");
	relayd_metadata_piece(&piece, &text, uuid, &sent);
	CHECK(streq(
		piece.data + 37,
		"enum : integer { size = 8; } {\n\"x8 x8\" = 1,\n} _Ax8[0x8];\n"));
}

TEST(relayd_stores_a_trace_for_every_reader)
{
	struct collector relayd;
	struct numbered rec;
	struct input *input;
	int i;

	begin(&rec, &relayd, 0);
	rec.trace.schema.style.packetize = true;
	for (i = 0; i < 30; i++) {
		numbered_put(&rec, i % 3, 1 + unit_random(2000));
		if (i == 10)
			AWAIT(count_kept() == rec.count);
		if (i % 10 == 0)
			numbered_add_class(&rec);
	}
	CHECK_EQUAL(numbered_close(&rec).dropped, 0);
	check_numbers("babeltrace2 stored 2>errors", rec.count);
	check_numbers("babeltrace stored 2>>errors", rec.count);
	unit_shell("cd %s; diff errors /dev/null; mv stored/*/test-* trace",
		   unit_path(""));

	input = ctf_open(unit_path("trace"), &(struct input_options){});
	CHECK(input && input->trace.schema.classes.count == 4);
	CHECK(streq(input->trace.texts[TEXT_CMDLINES].data,
		    "1 early\n2 late\n"));
	CHECK(input->streams.items[0]->next(input->streams.items[0],
					    &(struct packet){}) == 1);
	input->close(input);
	collector_kill(&relayd);
}

TEST(relayd_by_name_and_by_ipv6)
{
	static const char *const hosts[][2] = { { "127.0.0.1", "localhost" },
						{ "[::1]", "[::1]" } };
	struct collector relayd;
	struct numbered rec;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hosts); i++) {
		char *url __autofree = NULL;

		if (i &&
		    !number_from(
			    "cat /proc/net/if_inet6 | grep -cw lo || true")) {
			puts("loopback has no IPv6 address");
			remove_tree(unit_path(""));
			exit(4);
		}
		collector_start(&relayd, hosts[i][0]);
		url = xasprintf("net://%s:%u:%u", hosts[i][1], relayd.ports[0],
				relayd.ports[1]);
		numbered_open(&rec, relayd_store_open(url, "test", 0));
		numbered_put(&rec, 0, 5);
		numbered_close(&rec);
		collector_kill(&relayd);
		CHECK_EQUAL(count_kept(), 5 * (i + 1));
	}
}

static pid_t start_viewer(const struct collector *relayd, const char *program)
{
	char *command __autofree = xasprintf(
		"exec stdbuf -oL %s -i lttng-live net://127.0.0.1:%u/host/$(uname -n)/test >seen 2>errors",
		program, relayd->ports[2]);
	char *listed __autofree = xasprintf(
		"babeltrace2 -i lttng-live net://127.0.0.1:%u | grep -c ' 1 client' || true",
		relayd->ports[2]);
	pid_t pid = spawn(command);

	AWAIT(number_from(listed));
	return pid;
}

static void end_round(struct numbered *rec)
{
	CHECK(!store_idle(rec->ctf.store, numbered_now(rec)));
	AWAIT(number_from("wc -l <seen") == rec->count);
}

/* Only a beacon lets it show a round. */
static void check_viewer(const char *program, u32 last_cpu)
{
	struct collector relayd;
	struct numbered rec;
	pid_t viewer;

	begin(&rec, &relayd, LIVE_NS);
	AWAIT(number_from("find stored -name 'ring_0.idx' | wc -l"));
	viewer = start_viewer(&relayd, program);
	numbered_put(&rec, 0, 3);
	end_round(&rec);
	numbered_add_class(&rec);
	numbered_put(&rec, 0, 3);
	end_round(&rec);
	numbered_put(&rec, last_cpu, 3);
	end_round(&rec);

	kill(viewer, SIGSTOP);
	numbered_put(&rec, 0, 3);
	numbered_close(&rec);
	kill(viewer, SIGCONT);
	CHECK_EQUAL(reap(viewer), 0);
	check_numbers("cat seen", rec.count);
	unit_shell("diff %s /dev/null", unit_path("errors"));
	check_numbers("babeltrace2 stored", rec.count);
	collector_kill(&relayd);
}

TEST(relayd_feeds_babeltrace2_live)
{
	/* As if it had just been plugged in. babeltrace 1.5 takes no new stream. */
	check_viewer("babeltrace2", 5000);
}

TEST(relayd_feeds_babeltrace1_live)
{
	check_viewer("babeltrace", 0);
}

TEST(relayd_keeps_an_event_that_a_beacon_overtook)
{
	struct collector relayd;
	struct numbered rec;

	begin(&rec, &relayd, LIVE_NS);
	CHECK(!store_idle(rec.ctf.store, numbered_now(&rec) + NS_PER_S));
	numbered_put(&rec, 0, 3);
	CHECK_EQUAL(numbered_close(&rec).dropped, 0);
	check_numbers("babeltrace2 stored", 3);
	collector_kill(&relayd);
}

TEST(relayd_passes_on_the_kernels_losses)
{
	struct collector relayd;
	struct numbered rec;

	begin(&rec, &relayd, 0);
	numbered_put(&rec, 0, 3);
	/* The last count has no event after it. */
	CHECK(!rec.ctf.sink.put(&rec.ctf.sink,
				&(struct packet){ .begin = numbered_now(&rec),
						  .end = numbered_now(&rec),
						  .lost = 77,
						  .gap = true }));
	CHECK_EQUAL(numbered_close(&rec).dropped, 0);
	CHECK_HAS(unit_shell("babeltrace2 %s", unit_path("stored")),
		  "discarded 77 events");
	CHECK_HAS(unit_shell("babeltrace2 %s", unit_path("stored")),
		  "discarded 1 packet");
	collector_kill(&relayd);
}

/* Both ports are those of a process that says @reply, and then nothing. */
static void check_impostor(const char *reply, size_t size, const char *why)
{
	u16 ports[2];
	int control __autoclose = bind_port(&ports[0]);
	int data __autoclose = bind_port(&ports[1]);
	int log __autoclose = creat(unit_path("log"), 0600);
	int saved __autoclose = dup(STDERR_FILENO);
	char *url __autofree = xasprintf("net://127.0.0.1:%u:%u", ports[0],
					 ports[1]);
	struct store *store;
	pid_t pid;

	CHECK(!listen(control, 1) && (!reply || !listen(data, 1)));
	pid = fork();
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		write_all(accept(control, NULL, NULL), reply, size);
		pause();
	}
	dup2(log, STDERR_FILENO);
	store = relayd_store_open(url, "test", 0);
	dup2(saved, STDERR_FILENO);
	kill(pid, SIGKILL);
	reap(pid);
	CHECK(!store);
	CHECK_HAS(unit_shell("cat %s", unit_path("log")), why);
}

#define GREETING "\0\0\0\2\0\0\0\15"
#define ID "\0\0\0\0\0\0\0\1"

TEST(relayd_impostors_get_a_clear_error)
{
	check_impostor(NULL, 0, "Connection refused");
	check_impostor("", 0, "it does not answer\n");
	check_impostor("SSH-2.0-x\r\n", 11, "not answer as the control port");
	check_impostor("\0\0\0\2\0\0\0\12", 8, "older than");
	check_impostor(GREETING ID "\0\0\0\33", 20, "cannot store the trace");
	check_impostor(GREETING ID "\0\0\0\12\377\377\377\377", 24,
		       "not answer as the control port");
}

/* Several times what the store holds. */
static void flood(struct numbered *rec)
{
	int i;

	for (i = 0; i < 200; i++)
		numbered_put(rec, i % 2, 10000);
}

TEST(relayd_stall_loses_what_does_not_fit)
{
	struct store_report report;
	struct collector relayd;
	struct numbered rec;

	begin(&rec, &relayd, 0);
	collector_stall(&relayd);
	flood(&rec);
	report = store_report(rec.ctf.store);
	CHECK((rec.count - report.dropped) * 20 <= 16 * MIB);
	kill(relayd.pid, SIGCONT);
	AWAIT(count_kept() == rec.count - report.dropped);

	/* CPU 1 has its loss at its very end. */
	numbered_put(&rec, 0, 7);
	CHECK_EQUAL(numbered_close(&rec).dropped, report.dropped);
	CHECK_EQUAL(count_kept(), rec.count - report.dropped);
	CHECK_EQUAL(count_lost(), report.dropped);
	CHECK_EQUAL(number_from("ls stored/* | wc -l"), 1);
	collector_kill(&relayd);
}

TEST(relayd_death_begins_another_trace)
{
	struct store_report report;
	struct collector relayd;
	struct numbered rec;

	begin(&rec, &relayd, 0);
	numbered_put(&rec, 0, 100);
	AWAIT(count_kept() == 100);
	/* These are on their way when it dies: 0x204 bytes wait in its socket. */
	collector_stall(&relayd);
	numbered_put(&rec, 0, 20);
	AWAIT(number_from(
		"cat /proc/net/tcp | grep -c ' 01 00000000:00000204' || true"));
	collector_kill(&relayd);
	AWAIT(store_report(rec.ctf.store).is_unreachable);
	numbered_put(&rec, 1, 3);
	launch(&relayd);
	AWAIT(!store_report(rec.ctf.store).is_unreachable);
	numbered_put(&rec, 0, 4000);

	report = numbered_close(&rec);
	CHECK(report.dropped == 20 && report.outages == 1);
	CHECK_EQUAL(count_kept(), 4103);
	CHECK_EQUAL(count_lost(), 20);
	CHECK_EQUAL(number_from("ls stored/*/*/kernel/.ringtap/events | wc -l"),
		    2);
	collector_kill(&relayd);
}

static void check_end_without(void (*upset)(const struct collector *))
{
	struct store_report report;
	struct collector relayd;
	struct numbered rec;

	begin(&rec, &relayd, 0);
	numbered_put(&rec, 0, 100);
	AWAIT(count_kept() == 100);
	upset(&relayd);
	flood(&rec);
	report = numbered_close(&rec);
	CHECK(report.is_unreachable && report.dropped == rec.count - 100);
	CHECK_EQUAL(count_kept(), 100);
	if (upset != collector_kill)
		collector_kill(&relayd);
}

TEST(relayd_end_does_not_wait_for_the_dead)
{
	check_end_without(collector_kill);
}

TEST(relayd_end_does_not_wait_for_the_stalled)
{
	check_end_without(collector_stall);
}
