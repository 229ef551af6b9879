"""Runs a command for which FIONREAD fails, as it does on the writing end of a pipe off Linux."""

import ctypes
import os
import platform
import struct
import sys
import termios

IOCTL = {"x86_64": 16, "aarch64": 29}[platform.machine()]
LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
FAIL_WITH_ENOTTY, ALLOW = 0x00050019, 0x7FFF0000
SET_NO_NEW_PRIVS, SET_SECCOMP, FILTER = 38, 22, 2

program = [
    (LOAD, 0, 0, 0),
    (JUMP_IF_EQUAL, 0, 3, IOCTL),
    (LOAD, 0, 0, 24),
    (JUMP_IF_EQUAL, 0, 1, termios.FIONREAD),
    (RETURN, 0, 0, FAIL_WITH_ENOTTY),
    (RETURN, 0, 0, ALLOW),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
libc = ctypes.CDLL(None)
assert libc.prctl(SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
assert libc.prctl(SET_SECCOMP, FILTER, struct.pack("HP", len(program), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])
