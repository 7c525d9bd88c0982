/* The launcher for confined programs. It restricts itself with Landlock and seccomp, and then
 * executes the program. confine.py compiles it.
 *
 *   confine [OPTION VALUE]... -- PROGRAM [ARGUMENT]...
 *     -r PATH    may read and run what is beneath PATH      -w PATH   may also write there
 *     -f, -p N   limits on file size and processes          -e N=V    set in its environment
 *     -o PATH    may write to this named pipe, and not read it
 *     -m build   may change modes and times where it may write
 *     -m dealer  may signal its descendants, and put them in other process groups
 *     -a N       use only the features of Landlock up to ABI N
 *
 * Landlock decides by path. Seccomp refuses what Landlock does not see, or did not in its first
 * version, so every promise holds from Linux 5.13 on.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__x86_64__)
#define ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define ARCH AUDIT_ARCH_AARCH64
#else
#error "only x86-64 and ARM64 are supported"
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Spelled out, since a system's headers may be older than its kernel. */
enum {
    PIDFD_SEND_SIGNAL = 424, IO_URING_SETUP = 425, PIDFD_OPEN = 434, CLONE3 = 435, OPENAT2 = 437,
    PIDFD_GETFD = 438, CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446,
    FIRST_UNKNOWN_CALL = 451,
};
enum {
    EXECUTE = 1 << 0, WRITE_FILE = 1 << 1, READ_FILE = 1 << 2, READ_DIR = 1 << 3,
    MAKE_CHAR = 1 << 6, MAKE_BLOCK = 1 << 11, REFER = 1 << 13, TRUNCATE = 1 << 14,
    FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
};
enum { ABI_REFER = 2, ABI_TRUNCATE = 3, ABI_SCOPES = 6, SCOPE_SIGNAL = 1 << 1 };
enum { CONTINUE_CALL = 1 };
enum { LISTENER = 9 }; /* the descriptor on which a supervised program's requests arrive */

static char **options, **options_end;
static long abi;
static int is_build, is_dealer, is_supervised;

static long must(long result, const char *what) {
    if (result < 0) {
        fprintf(stderr, "%s: %s\n", what, strerror(errno));
        _exit(125);
    }
    return result;
}

static void limit(int resource, rlim_t most) {
    must(setrlimit(resource, &(struct rlimit){most, most}), "setrlimit");
}

/* Drop every capability except root's right to ignore file modes, which Landlock still limits. */
static void drop_privileges(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct held[2], kept[2] = {{0}};
    must(syscall(SYS_capget, &header, held), "capget");
    kept[0].permitted = kept[0].effective = held[0].effective & 1 << CAP_DAC_OVERRIDE;
    must(syscall(SYS_capset, &header, kept), "capset");
    must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs");
}

static void allow_path(int ruleset, const char *path, uint64_t rights) {
    struct __attribute__((packed)) { uint64_t rights; int32_t fd; } rule;
    struct stat status;
    if ((rule.fd = open(path, O_PATH | O_CLOEXEC)) < 0)
        return;
    must(fstat(rule.fd, &status), path);
    rule.rights = S_ISDIR(status.st_mode) ? rights : rights & FILE_RIGHTS;
    must(syscall(ADD_RULE, ruleset, 1, &rule, 0), path);
    close(rule.fd);
}

static void restrict_paths(void) {
    uint64_t all = (REFER - 1) | (abi >= ABI_REFER ? REFER : 0) | (abi >= ABI_TRUNCATE ? TRUNCATE : 0);
    uint64_t handled[3] = {all, 0, abi >= ABI_SCOPES ? SCOPE_SIGNAL : 0}; /* files, net, scopes */
    int ruleset = must(syscall(CREATE_RULESET, handled, sizeof handled, 0), "Landlock");
    for (char **option = options; option < options_end; option += 2) {
        if (option[0][1] == 'r')
            allow_path(ruleset, option[1], EXECUTE | READ_FILE | READ_DIR);
        if (option[0][1] == 'w')
            allow_path(ruleset, option[1], all & ~(MAKE_CHAR | MAKE_BLOCK));
        if (option[0][1] == 'o')
            allow_path(ruleset, option[1], WRITE_FILE);
    }
    allow_path(ruleset, "/dev/null", all);
    allow_path(ruleset, "/proc/self", READ_FILE | READ_DIR);
    must(syscall(RESTRICT_SELF, ruleset, 0), "Landlock");
    close(ruleset);
}

/* The filter is a list of blocks, one for each call that is not simply allowed. */

#define ALLOW SECCOMP_RET_ALLOW
#define FAIL(error) (SECCOMP_RET_ERRNO | (error))
#define DO_NOTHING FAIL(0)

static struct sock_filter filter[512];
static unsigned short length, block;

static void emit(uint16_t code, uint32_t value, uint8_t skip_if_true, uint8_t skip_if_false) {
    filter[length++] = (struct sock_filter){code, skip_if_true, skip_if_false, value};
}

static void load(size_t offset) { emit(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0); }
static void answer(uint32_t action) { emit(BPF_RET | BPF_K, action, 0, 0); }

static void on(int call) {
    block = length;
    emit(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 0);
}

static void when_bits(int argument, uint32_t mask, uint32_t value, uint32_t action) {
    load(offsetof(struct seccomp_data, args) + 8 * argument);
    emit(BPF_ALU | BPF_AND | BPF_K, mask, 0, 0);
    emit(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1);
    answer(action);
}

static void when(int argument, uint32_t value, uint32_t action) {
    when_bits(argument, ~0u, value, action);
}

static void otherwise(uint32_t action) {
    answer(action);
    filter[block].jf = length - block - 1;
}

static void always(int call, uint32_t action) {
    on(call);
    otherwise(action);
}

static void only_on_itself(int call) {
    on(call);
    when(0, 0, ALLOW);
    when(0, getpid(), ALLOW);
    if (call == SYS_kill)
        when(0, -getpid(), ALLOW);
    otherwise(FAIL(EPERM));
}

/* O_TRUNC empties even a file that is opened only to be read. */
static void no_truncating_reads(int call, int flags) {
    on(call);
    when_bits(flags, O_TRUNC | O_ACCMODE, O_TRUNC | O_RDONLY, FAIL(EACCES));
    when_bits(flags, O_TRUNC | O_ACCMODE, O_TRUNC | O_ACCMODE, FAIL(EACCES));
    otherwise(ALLOW);
}

static const int refused[] = {
    SYS_socket, SYS_connect, SYS_bind, IO_URING_SETUP,
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, PIDFD_GETFD, SYS_perf_event_open,
    SYS_bpf, SYS_syslog, SYS_ioprio_set, SYS_unshare, SYS_setns,
    /* Objects that outlive a game, or that could pass messages to another entrant. */
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
    SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
    SYS_add_key, SYS_request_key, SYS_keyctl, SYS_inotify_add_watch, SYS_fanotify_init,
    SYS_fchown, SYS_fchownat,
#ifdef __x86_64__
    SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
#endif
};
static const int on_attributes[] = {
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
    SYS_getxattr, SYS_lgetxattr, SYS_listxattr, SYS_llistxattr,
};
static const int on_modes_and_times[] = {
    SYS_fchmod, SYS_fchmodat, SYS_utimensat,
#ifdef __x86_64__
    SYS_chmod,
#endif
};
static const int on_a_process[] = {
    SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam,
    SYS_sched_setattr, SYS_migrate_pages, SYS_move_pages,
};
static const int signalling[] = {
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
};

static void restrict_calls(void) {
    load(offsetof(struct seccomp_data, arch));
    emit(BPF_JMP | BPF_JEQ | BPF_K, ARCH, 1, 0);
    answer(SECCOMP_RET_KILL_PROCESS);
    load(offsetof(struct seccomp_data, nr));
    emit(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNKNOWN_CALL, 0, 1);
    answer(FAIL(ENOSYS)); /* as an older kernel would, so libraries fall back */
    always(CLONE3, FAIL(ENOSYS)); /* these two pass their flags in memory, which no filter reads */
    always(OPENAT2, FAIL(ENOSYS));

    for (size_t i = 0; i < COUNT(refused); i++)
        always(refused[i], FAIL(EPERM));
    for (size_t i = 0; i < COUNT(on_attributes); i++)
        always(on_attributes[i], FAIL(ENOTSUP));
    /* Copying a file also sets its mode. So a player's call does nothing, but reports success. */
    for (size_t i = 0; i < COUNT(on_modes_and_times); i++)
        always(on_modes_and_times[i], is_build ? SECCOMP_RET_USER_NOTIF : DO_NOTHING);
    for (size_t i = 0; i < COUNT(on_a_process); i++)
        only_on_itself(on_a_process[i]);

    /* No process can leave the process group, so one signal ends them all. But a dealer may give
     * its players a group, to signal them together. */
    always(SYS_setsid, is_dealer ? ALLOW : DO_NOTHING);
    always(SYS_setpgid, is_dealer ? ALLOW : DO_NOTHING);

    on(SYS_clone);
    when_bits(0, CLONE_NEWUSER, CLONE_NEWUSER, FAIL(EPERM));
    when_bits(0, CLONE_PARENT, CLONE_PARENT, FAIL(EPERM));
    otherwise(ALLOW);

    on(SYS_setpriority);
    when(0, PRIO_USER, FAIL(EPERM));
    when(1, 0, ALLOW);
    otherwise(FAIL(EPERM));

    on(SYS_socketpair); /* a datagram pair could send to any socket that has a path */
    when_bits(1, 0xf, SOCK_STREAM, ALLOW);
    when_bits(1, 0xf, SOCK_SEQPACKET, ALLOW);
    otherwise(FAIL(EPERM));

    on(SYS_fcntl); /* an owner is sent signals, and a lease blocks whoever opens the file */
    when(1, F_SETOWN, FAIL(EPERM));
    when(1, F_SETOWN_EX, FAIL(EPERM));
    when(1, F_SETLEASE, FAIL(EPERM));
    otherwise(ALLOW);

    on(SYS_ioctl); /* allow only terminal requests, which include FIONREAD and FIONBIO */
    when(1, TIOCSTI, FAIL(EPERM));
    when_bits(1, 0xff00, 'T' << 8, ALLOW);
    otherwise(FAIL(ENOTTY));

    if (abi < ABI_TRUNCATE) {
        always(SYS_truncate, FAIL(EACCES));
        no_truncating_reads(SYS_openat, 2);
#ifdef __x86_64__
        no_truncating_reads(SYS_open, 1);
#endif
    }
    if (abi < ABI_SCOPES) {
        for (size_t i = 0; i < COUNT(signalling); i++) {
            if (is_dealer)
                always(signalling[i], SECCOMP_RET_USER_NOTIF);
            else
                only_on_itself(signalling[i]);
        }
        always(PIDFD_SEND_SIGNAL, FAIL(EPERM));
    }
    answer(ALLOW);

    /* Kernels before 5.16 would otherwise slow the program with guards against speculation. */
    int flags = SECCOMP_FILTER_FLAG_SPEC_ALLOW | (is_supervised ? SECCOMP_FILTER_FLAG_NEW_LISTENER : 0);
    struct sock_fprog program = {length, filter};
    int listener = must(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program), "seccomp");
    if (is_supervised)
        must(dup3(listener, LISTENER, O_CLOEXEC), "dup3");
}

static void exec_confined(char **command) {
    restrict_paths();
    restrict_calls();
    execv(command[0], command);
    perror(command[0]);
    _exit(126);
}

/* A linker must chmod its output, and no filter can tell that file from another. So a build's
 * parent stays unconfined, finds the file, and makes the change if the build may write there. */

static int may_write(const char *link) {
    char path[PATH_MAX] = "";
    if (readlink(link, path, sizeof path - 1) < 0)
        return 0;
    for (char **option = options; option < options_end; option += 2) {
        size_t size = strlen(option[1]);
        if (option[0][1] == 'w' && !strncmp(path, option[1], size) && strchr("/", path[size]))
            return 1;
    }
    return 0;
}

static int peek(int pid, uint64_t address, void *into, size_t size) {
    char name[64];
    snprintf(name, sizeof name, "/proc/%d/mem", pid);
    int memory = open(name, O_RDONLY);
    int got = pread(memory, into, size, address) > 0;
    close(memory);
    return got;
}

/* Open the file that process `pid` names by a descriptor and, unless `address` is 0, a path. */
static int open_as(int pid, int fd, uint64_t address, int flags) {
    char start[64], path[PATH_MAX] = "";
    snprintf(start, sizeof start, fd == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", pid, fd);
    if (address && !peek(pid, address, path, sizeof path - 1))
        return -1;
    int base = open(start, O_PATH);
    if (!address || base < 0)
        return base;
    int file = openat(base, path, O_PATH | flags);
    close(base);
    return file;
}

/* Change a file's mode or times for the build. Return 0, or the errno that the build gets. */
static int change_for(const struct seccomp_notif *request) {
    const __u64 *argument = request->data.args;
    int call = request->data.nr, pid = request->pid, file, failed;
    mode_t mode = argument[call == SYS_fchmodat ? 2 : 1] & 0777;
    struct timespec times[2] = {{0, UTIME_NOW}, {0, UTIME_NOW}};
    if (call == SYS_utimensat) {
        if (argument[2] && !peek(pid, argument[2], times, sizeof times))
            return EFAULT;
        file = open_as(pid, argument[0], argument[1], argument[3] & AT_SYMLINK_NOFOLLOW ? O_NOFOLLOW : 0);
    } else if (call == SYS_fchmod || call == SYS_fchmodat) {
        file = open_as(pid, argument[0], call == SYS_fchmod ? 0 : argument[1], 0);
    } else {
        file = open_as(pid, AT_FDCWD, argument[0], 0);
    }
    if (file < 0)
        return errno;
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    errno = EPERM;
    if (!(failed = !may_write(link)))
        failed = call == SYS_utimensat ? utimensat(AT_FDCWD, link, times, 0) : chmod(link, mode);
    int error = failed ? errno : 0;
    close(file);
    return error;
}

/* An older Landlock does not see signals, and no filter knows a dealer's children. So its parent
 * stays unconfined too. Return 0 if the signal is for the sender, its group or our descendants. */
static int may_signal(const struct seccomp_notif *request) {
    int target = request->data.args[0];
    if (target == 0 || target == (int)request->pid || target == -getpgrp())
        return 0;
    for (long pid = labs(target); pid > 1;) {
        char name[64], text[512] = "";
        snprintf(name, sizeof name, "/proc/%ld/stat", pid);
        int file = open(name, O_RDONLY);
        char *after_name = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
        close(file);
        if (!after_name)
            return ESRCH;
        if ((pid = atol(after_name + 4)) == getpid()) /* the state, and then the parent */
            return 0;
    }
    return EPERM;
}

static int supervise(char **command) {
    /* The child shares our descriptors until its exec, so we get its seccomp listener. */
    int child = must(syscall(SYS_clone, CLONE_FILES | CLONE_VFORK | SIGCHLD, 0, 0, 0, 0), "clone");
    if (!child)
        exec_confined(command);
    int ended = must(syscall(PIDFD_OPEN, child, 0), "pidfd_open"), status;
    const int to_a_group[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2}; /* as a dealer may send */
    for (size_t i = 0; is_dealer && i < COUNT(to_a_group); i++)
        signal(to_a_group[i], SIG_IGN);
    struct pollfd watched[] = {{LISTENER, POLLIN, 0}, {ended, POLLIN, 0}};
    while (poll(watched, 2, -1) > 0 && !watched[1].revents) {
        struct seccomp_notif request = {0};
        if (ioctl(LISTENER, SECCOMP_IOCTL_NOTIF_RECV, &request) == 0) {
            int error = is_build ? change_for(&request) : may_signal(&request);
            struct seccomp_notif_resp response = {
                .id = request.id, .error = -error, .flags = is_dealer && !error ? CONTINUE_CALL : 0};
            ioctl(LISTENER, SECCOMP_IOCTL_NOTIF_SEND, &response);
        }
    }
    must(waitpid(child, &status, 0), "waitpid");
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv) {
    (void)argc;
    abi = must(syscall(CREATE_RULESET, NULL, 0, 1), "Landlock");
    limit(RLIMIT_CORE, 0);
    options = argv + 1;
    for (options_end = options; strcmp(*options_end, "--"); options_end += 2) {
        char *value = options_end[1];
        switch (options_end[0][1]) {
        case 'f': limit(RLIMIT_FSIZE, atoll(value)); break;
        case 'p': limit(RLIMIT_NPROC, atoll(value)); break;
        case 'e': putenv(value); break;
        case 'm': *(strcmp(value, "build") ? &is_dealer : &is_build) = 1; break;
        case 'a': abi = atol(value) < abi ? atol(value) : abi; break;
        }
    }
    /* A child cannot list its descriptors in /proc, so Java closes every possible one in it. */
    if (is_dealer)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 1024});
    drop_privileges();
    if ((is_supervised = is_build || (is_dealer && abi < ABI_SCOPES)))
        return supervise(options_end + 1);
    exec_confined(options_end + 1);
}
