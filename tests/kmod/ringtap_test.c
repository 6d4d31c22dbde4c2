// SPDX-License-Identifier: GPL-2.0-only
/*
 * Raises events whose number and contents the selftests can check exactly.
 * Write "JOB NUMBER [CPU]" to /sys/module/ringtap_test/parameters/run to run a
 * job. Without CPU, the job runs on the CPU of the writing task.
 */
#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>
#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#define CREATE_TRACE_POINTS
#include "ringtap_test.h"

#define TIMER_PERIOD_NS (150 * NSEC_PER_USEC)

enum context {
	IN_TASK,
	IN_SOFTIRQ,
	IN_HARDIRQ,
	IN_NMI
};

struct timer_source {
	struct hrtimer timer;
	void (*raise)(u32 context, u32 number);
	u32 context;
	u32 done;
	u32 count;
};

/* A tracepoint that the direct lane has a probe for. It takes one int. */
static struct tracepoint *direct_tracepoint;
static DEFINE_PER_CPU(bool, in_direct_event);
/* How many NMIs found a probe running with interrupts off. */
static unsigned int nested_nmis;
module_param(nested_nmis, uint, 0444);

static void raise_numbered(u32 context, u32 number)
{
	char text[16];

	/* The length of the text cycles from 0 to 9 characters. */
	snprintf(text, sizeof(text), "%.*s", (int)(number % 10), "abcdefghi");
	trace_numbered(context, number, text);
}

static void raise_direct(u32 context, u32 number)
{
	struct tracepoint_func *probe;

	preempt_disable_notrace();
	this_cpu_write(in_direct_event, true);
	for (probe = rcu_dereference_sched(direct_tracepoint->funcs);
	     probe && probe->func; probe++)
		((void (*)(void *, int))probe->func)(probe->data,
						     context << 28 | number);
	this_cpu_write(in_direct_event, false);
	preempt_enable_notrace();
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct timer_source *source = container_of(timer, struct timer_source,
						   timer);
	int i;

	for (i = 0; i < 4 && source->done < source->count; i++) {
		source->raise(source->context, source->done);
		WRITE_ONCE(source->done, source->done + 1);
	}
	hrtimer_forward_now(timer, TIMER_PERIOD_NS);
	return source->done < source->count ? HRTIMER_RESTART :
					      HRTIMER_NORESTART;
}

static void set_up_timer(struct hrtimer *timer, enum hrtimer_mode mode,
			 enum hrtimer_restart (*function)(struct hrtimer *))
{
#ifdef HAVE_HRTIMER_SETUP
	hrtimer_setup_on_stack(timer, function, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init_on_stack(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#endif
}

/*
 * Raises @count events from each of task, softirq and hardirq context, all
 * running at the same time.
 */
static void run_contexts(void (*raise)(u32 context, u32 number), u32 count)
{
	static const enum hrtimer_mode modes[] = {
		HRTIMER_MODE_REL_PINNED_SOFT, HRTIMER_MODE_REL_PINNED_HARD
	};
	struct timer_source sources[ARRAY_SIZE(modes)] = {};
	u32 i;

	for (i = 0; i < ARRAY_SIZE(sources); i++) {
		set_up_timer(&sources[i].timer, modes[i], on_timer);
		sources[i].raise = raise;
		sources[i].context = IN_SOFTIRQ + i;
		sources[i].count = count;
		hrtimer_start(&sources[i].timer, TIMER_PERIOD_NS, modes[i]);
	}
	for (i = 0; i < count; i++) {
		/*
		 * Keep pace with the timers, so that they interrupt the task in
		 * the middle of its events.
		 */
		while (i > READ_ONCE(sources[1].done) + 32)
			cpu_relax();
		raise(IN_TASK, i);
	}
	for (i = 0; i < ARRAY_SIZE(sources); i++) {
		while (READ_ONCE(sources[i].done) < count)
			cond_resched();
		hrtimer_cancel(&sources[i].timer);
		destroy_hrtimer_on_stack(&sources[i].timer);
	}
}

/* Wakes @sleeper from an interrupt, and then keeps the CPU from it for @ms. */
struct delay {
	struct hrtimer hard_timer;
	struct hrtimer soft_timer;
	struct task_struct *sleeper;
	struct completion woken;
	int irq;
	u32 ms;
	bool has_woken;
	bool has_handled;
};

/* This uses the clock of the traces, so that a test can rely on the length. */
static void spin_ms(u32 ms)
{
	ktime_t end = ktime_add_ms(ktime_get(), ms);

	while (ktime_before(ktime_get(), end))
		cpu_relax();
}

static irqreturn_t on_long_irq(int irq, void *data)
{
	struct delay *delay = data;

	complete(&delay->woken);
	spin_ms(delay->ms);
	WRITE_ONCE(delay->has_handled, true);
	return IRQ_HANDLED;
}

/* A task that has not blocked yet would not be woken, so try again later. */
static bool is_too_early(struct delay *delay, struct hrtimer *timer)
{
	if (delay->has_woken || !READ_ONCE(delay->sleeper->on_rq))
		return false;
	hrtimer_forward_now(timer, NSEC_PER_MSEC);
	return true;
}

static enum hrtimer_restart on_hard_timer(struct hrtimer *timer)
{
	struct delay *delay = container_of(timer, struct delay, hard_timer);

	if (is_too_early(delay, timer))
		return HRTIMER_RESTART;
	generic_handle_irq(delay->irq);
	return HRTIMER_NORESTART;
}

static enum hrtimer_restart on_soft_timer(struct hrtimer *timer)
{
	struct delay *delay = container_of(timer, struct delay, soft_timer);

	if (is_too_early(delay, timer))
		return HRTIMER_RESTART;
	delay->has_woken = true;
	complete(&delay->woken);
	hrtimer_start(&delay->hard_timer, 0, HRTIMER_MODE_REL_PINNED_HARD);
	while (!READ_ONCE(delay->has_handled))
		cpu_relax();
	spin_ms(delay->ms);
	return HRTIMER_NORESTART;
}

static void sleep_through(struct delay *delay, enum context context)
{
	init_completion(&delay->woken);
	set_up_timer(&delay->hard_timer, HRTIMER_MODE_REL_PINNED_HARD,
		     on_hard_timer);
	set_up_timer(&delay->soft_timer, HRTIMER_MODE_REL_PINNED_SOFT,
		     on_soft_timer);
	if (context == IN_SOFTIRQ)
		hrtimer_start(&delay->soft_timer, NSEC_PER_MSEC,
			      HRTIMER_MODE_REL_PINNED_SOFT);
	else
		hrtimer_start(&delay->hard_timer, NSEC_PER_MSEC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	wait_for_completion(&delay->woken);
	hrtimer_cancel(&delay->soft_timer);
	hrtimer_cancel(&delay->hard_timer);
	destroy_hrtimer_on_stack(&delay->soft_timer);
	destroy_hrtimer_on_stack(&delay->hard_timer);
}

/*
 * Makes the task wait for an interrupt handler that has this module's name and
 * takes @ms. With IN_SOFTIRQ, that handler interrupts a softirq, which takes
 * another @ms itself. The line has no device: a timer's interrupt raises it.
 */
static int run_delay(enum context context, u32 ms)
{
	struct delay delay = { .sleeper = current, .ms = min(ms, 1000u) };
	int err;

	delay.irq = irq_alloc_descs(-1, 1, 1, NUMA_NO_NODE);
	if (delay.irq < 0)
		return delay.irq;
	irq_set_chip_and_handler(delay.irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(delay.irq, IRQ_NOREQUEST);
	err = request_irq(delay.irq, on_long_irq, IRQF_NO_THREAD,
			  KBUILD_MODNAME, &delay);
	if (!err) {
		sleep_through(&delay, context);
		free_irq(delay.irq, &delay);
	}
	irq_free_desc(delay.irq);
	return err;
}

#ifdef CONFIG_X86

static struct {
	int cpu;
	u32 count;
	u32 sent;
	u32 taken;
} nmis;

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (smp_processor_id() != nmis.cpu ||
	    nmis.taken == READ_ONCE(nmis.sent))
		return NMI_DONE;
	if (this_cpu_read(in_direct_event) && !(regs->flags & X86_EFLAGS_IF))
		nested_nmis++;
	raise_direct(IN_NMI, nmis.taken);
	WRITE_ONCE(nmis.taken, nmis.taken + 1);
	return NMI_HANDLED;
}

static void send_nmis(struct work_struct *work)
{
	while (nmis.sent < nmis.count) {
		WRITE_ONCE(nmis.sent, nmis.sent + 1);
		/*
		 * The store to nmis.sent must be visible before the NMI
		 * arrives. Otherwise on_nmi() would ignore the NMI, and the
		 * loop below would wait for ever. Pairs with the READ_ONCE() in
		 * on_nmi().
		 */
		smp_mb();
		apic->send_IPI(nmis.cpu, NMI_VECTOR);
		usleep_range(100, 200);
		while (READ_ONCE(nmis.taken) != nmis.sent)
			usleep_range(100, 200);
	}
}

/*
 * Raises events in task context while another CPU sends @count NMIs to this
 * CPU. Each NMI raises an event too.
 */
static int run_nmis(u32 count)
{
	static DECLARE_WORK(sender, send_nmis);
	int other, err;
	u32 number = 0;

	nmis.cpu = raw_smp_processor_id();
	nmis.count = count;
	nmis.sent = 0;
	nmis.taken = 0;
	other = cpumask_any_but(cpu_online_mask, nmis.cpu);
	if (other >= nr_cpu_ids)
		return -ENODEV;
	err = register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
	if (err)
		return err;

	schedule_work_on(other, &sender);
	while (READ_ONCE(nmis.taken) < count) {
		raise_direct(IN_TASK, number++);
		cond_resched();
	}
	flush_work(&sender);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return 0;
}

#else

static int run_nmis(u32 count)
{
	return -EOPNOTSUPP;
}

#endif

/* Recurses @depth times and raises an event, to get a stack of known depth. */
static noinline void ringtap_test_descend(u32 depth)
{
	if (depth)
		ringtap_test_descend(depth - 1);
	else
		trace_sized(0);
	/* Prevent a tail call, which would remove this frame from the stack. */
	barrier();
}

static int run_job(const char *job, u32 number)
{
	if (!strcmp(job, "numbered"))
		run_contexts(raise_numbered, number);
	else if (!strcmp(job, "direct"))
		run_contexts(raise_direct, number);
	else if (!strcmp(job, "nmi"))
		return run_nmis(number);
	else if (!strcmp(job, "long_irq"))
		return run_delay(IN_HARDIRQ, number);
	else if (!strcmp(job, "long_softirq"))
		return run_delay(IN_SOFTIRQ, number);
	else if (!strcmp(job, "sized"))
		trace_sized(min(number, 60000u));
	else if (!strcmp(job, "slow"))
		trace_lifetime("slow");
	else if (!strcmp(job, "stack"))
		ringtap_test_descend(min(number, 100u));
	else if (!strcmp(job, "printk"))
		trace_printk("number %u of %s\n", number, KBUILD_MODNAME);
	else
		return -EINVAL;
	return 0;
}

static int run_pinned(const char *job, u32 number)
{
	int err;

	migrate_disable();
	err = run_job(job, number);
	migrate_enable();
	return err;
}

/* Moves the task to @cpu for the job, so that a test need not run taskset. */
static int run_on_cpu(const char *job, u32 number, u32 cpu)
{
	cpumask_var_t allowed;
	int err;

	if (cpu >= nr_cpu_ids)
		return -EINVAL;
	if (!alloc_cpumask_var(&allowed, GFP_KERNEL))
		return -ENOMEM;
	cpumask_copy(allowed, current->cpus_ptr);
	err = set_cpus_allowed_ptr(current, cpumask_of(cpu)) ?:
		      run_pinned(job, number);
	set_cpus_allowed_ptr(current, allowed);
	free_cpumask_var(allowed);
	return err;
}

static int write_run(const char *text, const struct kernel_param *param)
{
	char job[16];
	u32 number, cpu;
	int words = sscanf(text, "%15s %u %u", job, &number, &cpu), err;

	if (words < 2)
		return -EINVAL;
	/*
	 * Drop the parameter lock, so that jobs can run on several CPUs at
	 * once.
	 */
	kernel_param_unlock(THIS_MODULE);
	err = words == 2 ? run_pinned(job, number) :
			   run_on_cpu(job, number, cpu);
	kernel_param_lock(THIS_MODULE);
	return err;
}

static const struct kernel_param_ops run_ops = { .set = write_run };
module_param_cb(run, &run_ops, NULL, 0200);

static void find_tracepoint(struct tracepoint *tracepoint, void *name)
{
	if (!strcmp(tracepoint->name, name))
		direct_tracepoint = tracepoint;
}

static void ignore_event(void *data, int ret)
{
}

/*
 * Keeps the kernel from raising @tracepoint itself. The kernel stops its own
 * threads, such as idle workers, at any time, and those events would change the
 * tests' counts. Only the first probe on a tracepoint enables its static key.
 * So register a dummy probe first and disable the key, which then stays
 * disabled.
 */
static int mute_kernel(struct tracepoint *tracepoint)
{
	int err = tracepoint_probe_register(tracepoint, ignore_event, NULL);

	if (!err)
		static_key_disable((struct static_key *)&tracepoint->key);
	return err;
}

static void unmute_kernel(struct tracepoint *tracepoint)
{
	static_key_enable((struct static_key *)&tracepoint->key);
	tracepoint_probe_unregister(tracepoint, ignore_event, NULL);
	tracepoint_synchronize_unregister();
}

static int __init test_init(void)
{
	for_each_kernel_tracepoint(find_tracepoint, "sched_kthread_stop_ret");
	trace_lifetime("init");
	return direct_tracepoint ? mute_kernel(direct_tracepoint) : -ENOENT;
}

static void __exit test_exit(void)
{
	trace_lifetime("exit");
	unmute_kernel(direct_tracepoint);
}

module_init(test_init);
module_exit(test_exit);
MODULE_DESCRIPTION("Events for ringtap's selftests");
MODULE_LICENSE("GPL");
