"""A seccomp filter that allows only the system calls that Python, the solvers and NumPy need.

A model can open no socket, start no process, signal no other process and share no memory. The
limit on its data therefore covers all that it holds. The filter is a program in classic BPF, and
the constants are those of linux/filter.h, linux/seccomp.h, linux/audit.h and linux/capability.h.
"""

import ctypes
import errno
import os
import struct

from . import system_calls

# These are allowed with any arguments. The numbers are those of x86-64.
# fmt: off
_ALLOWED = {
    # Descriptors
    "read": 0, "write": 1, "close": 3, "poll": 7, "lseek": 8, "pread64": 17, "pwrite64": 18,
    "readv": 19, "writev": 20, "pipe": 22, "select": 23, "dup": 32, "dup2": 33, "fsync": 74,
    "fdatasync": 75, "ftruncate": 77, "pselect6": 270, "ppoll": 271, "dup3": 292, "pipe2": 293,
    # Paths
    "open": 2, "stat": 4, "fstat": 5, "lstat": 6, "access": 21, "getcwd": 79, "chdir": 80,
    "rename": 82, "mkdir": 83, "rmdir": 84, "unlink": 87, "readlink": 89, "umask": 95,
    "getdents64": 217, "openat": 257, "mkdirat": 258, "newfstatat": 262, "unlinkat": 263,
    "renameat": 264, "readlinkat": 267, "faccessat": 269, "statx": 332, "faccessat2": 439,
    # Memory
    "mprotect": 10, "munmap": 11, "brk": 12, "mremap": 25, "madvise": 28,
    # Threads and signals
    "rt_sigaction": 13, "rt_sigprocmask": 14, "rt_sigreturn": 15, "sched_yield": 24, "pause": 34,
    "exit": 60, "sigaltstack": 131, "gettid": 186, "futex": 202, "sched_getaffinity": 204,
    "restart_syscall": 219, "exit_group": 231, "set_robust_list": 273, "getcpu": 309, "rseq": 334,
    # Clocks
    "nanosleep": 35, "getitimer": 36, "alarm": 37, "setitimer": 38, "gettimeofday": 96,
    "times": 100, "time": 201, "clock_gettime": 228, "clock_getres": 229, "clock_nanosleep": 230,
    # Identity and random numbers
    "getpid": 39, "uname": 63, "getrlimit": 97, "getrusage": 98, "sysinfo": 99, "getuid": 102,
    "getgid": 104, "geteuid": 107, "getegid": 108, "getppid": 110, "getrandom": 318,
}
# fmt: on

# An operation, the instructions to skip if its test holds and if it fails, and its operand.
_Instruction = tuple[int, int, int, int]

_LOAD = 0x20  # BPF_LD | BPF_W | BPF_ABS
_IF_EQUAL = 0x15  # BPF_JMP | BPF_JEQ | BPF_K
_IF_GREATER = 0x25  # BPF_JMP | BPF_JGT | BPF_K
_IF_ANY_BIT = 0x45  # BPF_JMP | BPF_JSET | BPF_K
_RETURN = 0x06  # BPF_RET | BPF_K

# Places in struct seccomp_data.
_NUMBER_OFFSET = 0
_ARCHITECTURE_OFFSET = 4
_ARGUMENTS_OFFSET = 16
_ARGUMENT_BYTES = 8

_SECCOMP_SET_MODE_FILTER = 1
_SECCOMP_RET_ALLOW = 0x7FFF0000
_SECCOMP_RET_ERRNO = 0x50000
_AUDIT_ARCH_X86_64 = 0xC000003E

_LINUX_CAPABILITY_VERSION_3 = 0x20080522
_CAPABILITY_SETS_BYTES = 24  # Three sets of 64 bits.

_MAP_SHARED = 1
_CLONE_THREAD = 0x10000
_F_SETFL = 4
_F_DUPFD_CLOEXEC = 1030

_ALLOW = (_RETURN, 0, 0, _SECCOMP_RET_ALLOW)
_DENY = (_RETURN, 0, 0, _SECCOMP_RET_ERRNO | errno.EACCES)
_NO_SUCH_CALL = (_RETURN, 0, 0, _SECCOMP_RET_ERRNO | errno.ENOSYS)


def filter_system_calls() -> None:
    """Drop all capabilities, and install the filter.

    It binds only this thread and later ones, so call it before any other is started.
    """
    program = _program()
    packed = b"".join(struct.pack("HBBI", *instruction) for instruction in program)
    code = ctypes.create_string_buffer(packed)
    sock_fprog = struct.pack("HP", len(program), ctypes.addressof(code))

    capability_header = struct.pack("Ii", _LINUX_CAPABILITY_VERSION_3, 0)
    system_calls.call(system_calls.CAPSET, capability_header, bytes(_CAPABILITY_SETS_BYTES))
    system_calls.forbid_new_privileges()
    system_calls.call(system_calls.SECCOMP, _SECCOMP_SET_MODE_FILTER, 0, sock_fprog)


def _program() -> list[_Instruction]:
    # Another architecture gives the same numbers to other calls.
    program = [(_LOAD, 0, 0, _ARCHITECTURE_OFFSET), (_IF_EQUAL, 1, 0, _AUDIT_ARCH_X86_64), _DENY]
    program.append((_LOAD, 0, 0, _NUMBER_OFFSET))
    for number in _ALLOWED.values():
        program += _for_call(number, [_ALLOW])

    private_mapping = [(_IF_ANY_BIT, 1, 0, _MAP_SHARED)]
    program += _for_call(system_calls.MMAP, _allow_if(3, private_mapping))

    new_thread = [(_IF_ANY_BIT, 0, 1, _CLONE_THREAD)]
    program += _for_call(system_calls.CLONE, _allow_if(0, new_thread))

    # Higher commands could take locks, or have a signal sent to another process.
    duplicate_or_flags = [(_IF_EQUAL, 1, 0, _F_DUPFD_CLOEXEC), (_IF_GREATER, 1, 0, _F_SETFL)]
    program += _for_call(system_calls.FCNTL, _allow_if(1, duplicate_or_flags))

    own_process = [(_IF_EQUAL, 0, 1, os.getpid())]
    program += _for_call(system_calls.TGKILL, _allow_if(0, own_process))

    own_limits = [(_IF_EQUAL, 0, 1, 0)]
    program += _for_call(system_calls.PRLIMIT64, _allow_if(0, own_limits))

    # A filter cannot read the flags of clone3. Without that call, the C library uses clone.
    program += _for_call(system_calls.CLONE3, [_NO_SUCH_CALL])
    program.append(_DENY)
    return program


def _for_call(number: int, block: list[_Instruction]) -> list[_Instruction]:
    """Run the block for this system call, and skip it for any other."""
    return [(_IF_EQUAL, 0, len(block), number), *block]


def _allow_if(argument: int, tests: list[_Instruction]) -> list[_Instruction]:
    """Test an argument. The tests go on to the step that allows, or skip it to deny the call."""
    load = (_LOAD, 0, 0, _ARGUMENTS_OFFSET + _ARGUMENT_BYTES * argument)
    return [load, *tests, _ALLOW, _DENY]
