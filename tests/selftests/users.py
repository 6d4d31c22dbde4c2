# SPDX-License-Identifier: GPL-2.0-only
"""Runs scripts with users who have been given access to tracefs."""

from background import jobs_of, numbers
from readers import read

ANN, BOB, EVE, GROUP = 4001, 4002, 4003, 4900

# ann and bob are in the group, and eve is not. Only ann is logged in.
USERS = f"""
grep -q ^ann: /etc/passwd || {{
    printf '%s:x:%s:%s::/:/bin/sh\\n' ann {ANN} {ANN} bob {BOB} {BOB} \\
        eve {EVE} {EVE} >>/etc/passwd
    echo trace-users:x:{GROUP}:ann,bob >>/etc/group
}}
results=$PWD
mkdir -p -m 755 /run/user /run/bin; mkdir -m 1777 /run/work; cd /run/work
install -d -m 700 -o ann /run/user/{ANN}
cp $(which ringtap user-requests) /run/bin; PATH=/run/bin:$PATH
as() {{ setpriv --reuid $1 --regid $(id -g $1) --init-groups "${{@:2}}"; }}
ann() {{ XDG_RUNTIME_DIR=/run/user/{ANN} as ann "$@"; }}
bob() {{ as bob "$@"; }}
eve() {{ as eve "$@"; }}

# Runs a command that must fail, and saves its messages in the file $1.
refused() {{ if "${{@:2}}" 2>$1; then echo "not refused: $*"; exit 1; fi; }}
# Kills the recorder of the user $1, and its guard first.
kill_all() {{
    kill -KILL $(pgrep -u $1 -x ringtap-guard) $(pgrep -u $1 -x ringtap)
    wait_for eval "! pgrep -u $1 -r D,R,S ringtap >/dev/null"
}}
top_events() {{ echo $(<$T/set_event); }}

# The files that the tests need. Changing those of all events takes long.
FILES=$(echo $T/!(events) $T/events/{{enable,sched,ftrace}})
grant_reading() {{ mount -o remount,gid={GROUP},mode=750 $T; }}
grant_group() {{ grant_reading; chmod -R g+w $FILES; }}
grant_instances() {{ grant_group; chown ann $T/instances; }}
open_module() {{
    echo {GROUP} >/sys/module/ringtap/parameters/group; chmod 666 /dev/ringtap
}}
revoke() {{
    echo -1 >/sys/module/ringtap/parameters/group; chmod 600 /dev/ringtap
    chmod -R g-w $FILES; chmod g+w $T/trace_marker*; chown root $T/instances
    mount -o remount,gid=0,mode=700 $T
    cp -r /run/work/. $results; cd /
    rm -rf /run/{{work,bin,user}} /dev/shm/ringtap-*
}}
trap revoke EXIT
"""


def with_users(t, script):
    """Runs `script` as root, in a folder that the users can write to.

    Its files are copied to the test's folder afterwards.
    """
    t.need_guest()
    return t.sh("shopt -s extglob\n" + USERS + script)


def assert_says(t, name, *words):
    """Checks that the file `name` has one message, with all of `words`."""
    text = (t / name).read_text()
    assert text.count("ringtap: ") == 1, text
    assert all(word in text for word in words), text


def assert_has_jobs(t, name, *counts):
    found = numbers(read(t / name))
    assert {level: sorted(found[level]) for level in found} == {
        level: sorted(series) for level, series in jobs_of(*counts).items()}
