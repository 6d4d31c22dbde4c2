// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/socket.h>

#include "daemon/protocol.h"

union fd_cmsg {
	struct cmsghdr head;
	char bytes[CMSG_SPACE(NR_CONTROL_FDS * sizeof(int))];
};

/* Returns 0 or a negative errno. */
int control_send(int socket, const struct control_request *request,
		 const int *fds, size_t nr_fds)
{
	struct iovec data = { (void *)request, sizeof(*request) };
	union fd_cmsg cmsg = { .head = { .cmsg_len =
						 CMSG_LEN(nr_fds * sizeof(int)),
					 .cmsg_level = SOL_SOCKET,
					 .cmsg_type = SCM_RIGHTS } };
	const struct msghdr message = { .msg_iov = &data,
					.msg_iovlen = 1,
					.msg_control = &cmsg,
					.msg_controllen = CMSG_SPACE(
						nr_fds * sizeof(int)) };

	memcpy(CMSG_DATA(&cmsg.head), fds, nr_fds * sizeof(int));
	return sendmsg(socket, &message, MSG_NOSIGNAL) < 0 ? -errno : 0;
}

/*
 * Returns 0 or a negative errno. In both cases, the caller must close each
 * entry of @fds that is not negative.
 */
int control_receive(int socket, struct control_request *request,
		    int fds[NR_CONTROL_FDS])
{
	struct iovec data = { request, sizeof(*request) };
	union fd_cmsg cmsg = {};
	struct msghdr message = { .msg_iov = &data,
				  .msg_iovlen = 1,
				  .msg_control = &cmsg,
				  .msg_controllen = sizeof(cmsg) };
	ssize_t size;

	*request = (struct control_request){};
	size = recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
	memset(fds, -1, NR_CONTROL_FDS * sizeof(int));
	if (size < 0)
		return -errno;
	if (message.msg_controllen && cmsg.head.cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(&cmsg.head),
		       min_u64(cmsg.head.cmsg_len - CMSG_LEN(0),
			       NR_CONTROL_FDS * sizeof(int)));

	if ((size_t)size < offsetof(struct control_request, variant) ||
	    request->version != CONTROL_VERSION ||
	    request->op >= NR_CONTROL_OPS)
		return -EPROTO;
	request->label[sizeof(request->label) - 1] = '\0';
	return 0;
}
