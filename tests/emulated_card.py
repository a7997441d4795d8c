"""A card that runs the GPU's kernels on the CPU, so that their logic is tested without a GPU.

The IR is the GPU's own, with plain functions in place of `lop3`, the thread registers and shuffles.
A warp's threads run one after another. Each shuffle logs its word and takes the other thread's from
the log, and the warp is run again until the log stops changing. That gives what running in step
would, since no kernel branches on a shuffled word or reads what it writes.
"""

import contextlib
import ctypes
import re

import numpy as np

from lifeloom.engines.gpu.card import Allocation
from lifeloom.kernels.target import Kernel, host

GUARD = 1 << 16  # bytes of noise around each allocation

RUNTIME = """
@tid = global i32 0
@ctaid = global i32 0
@ntid = global i32 0
@shuffles = global i32 0
@changed = global i1 false
@log = global [4194304 x i32] zeroinitializer

define i32 @lop3(i32 %table, i32 %a, i32 %b, i32 %c) noinline {
start:
  br label %next
next:
  %row = phi i32 [0, %start], [%after, %next]
  %sum = phi i32 [0, %start], [%more, %next]
  %x = call i32 @agrees(i32 %a, i32 %row, i32 2)
  %y = call i32 @agrees(i32 %b, i32 %row, i32 1)
  %z = call i32 @agrees(i32 %c, i32 %row, i32 0)
  %listed = call i32 @agrees(i32 -1, i32 %table, i32 %row)
  %xy = and i32 %x, %y
  %xyz = and i32 %xy, %z
  %term = and i32 %xyz, %listed
  %more = or i32 %sum, %term
  %after = add i32 %row, 1
  %done = icmp eq i32 %after, 8
  br i1 %done, label %end, label %next
end:
  ret i32 %more
}

; The bits of the word that equal one bit of the number.
define i32 @agrees(i32 %word, i32 %number, i32 %place) {
  %shifted = lshr i32 %number, %place
  %bit = and i32 %shifted, 1
  %flip = sub i32 %bit, 1
  %same = xor i32 %word, %flip
  ret i32 %same
}

define i32 @shuffle(i32 %sign, i32 %mask, i32 %word, i32 %distance, i32 %last) {
  %lane = load i32, ptr @tid
  %first = load i32, ptr @shuffles
  %following = add i32 %first, 32
  store i32 %following, ptr @shuffles
  %entries = getelementptr i32, ptr @log, i32 %first
  %own = getelementptr i32, ptr %entries, i32 %lane
  %old = load i32, ptr %own
  store i32 %word, ptr %own
  %differs = icmp ne i32 %old, %word
  %before = load i1, ptr @changed
  %changed = or i1 %before, %differs
  store i1 %changed, ptr @changed
  %step = mul i32 %sign, %distance
  %other = add i32 %lane, %step
  %beyond = sub i32 %other, %last
  %past = mul i32 %beyond, %sign
  %is_there = icmp sle i32 %past, 0
  %source = select i1 %is_there, i32 %other, i32 %lane
  %theirs = getelementptr i32, ptr %entries, i32 %source
  %result = load i32, ptr %theirs
  ret i32 %result
}

define void @kernel(i32 %block, i32 %size, PARAMETERS) {
start:
  store i32 %block, ptr @ctaid
  store i32 %size, ptr @ntid
  br label %sweep
sweep:
  store i1 false, ptr @changed
  br label %each
each:
  %tid = phi i32 [0, %sweep], [%after, %each]
  store i32 %tid, ptr @tid
  store i32 0, ptr @shuffles
  call void @thread(PARAMETERS)
  %after = add i32 %tid, 1
  %done = icmp eq i32 %after, %size
  br i1 %done, label %check, label %each
check:
  %changed = load i1, ptr @changed
  br i1 %changed, label %sweep, label %end
end:
  ret void
}
"""

SWAPS = {
    r'define ptx_kernel void @"kernel"': 'define void @"thread"',
    r'declare i32 @"llvm\.nvvm.*': "",
    r'call i32 @"llvm\.nvvm\.read\.ptx\.sreg\.(\w+)\.x"\(\)': r"load i32, ptr @\1",
    r'@"llvm\.nvvm\.shfl\.sync\.up\.i32"\(': "@shuffle(i32 -1, ",
    r'@"llvm\.nvvm\.shfl\.sync\.down\.i32"\(': "@shuffle(i32 1, ",
    r'asm\s+"lop3\.b32 \$0, \$1, \$2, \$3, (\d+);", "=r,r,r,r"\s*\(': r"@lop3(i32 \1, ",
    r" addrspace\(1\)": "",
}


class EmulatedCard:
    name, memory = "emulated card", 1 << 28

    def __init__(self):
        self.warps, self.guarded = 3, []

    def current(self):
        return contextlib.nullcontext()

    def allocate(self, size):
        noise = np.random.default_rng(size).integers(0, 256, GUARD, np.uint8)
        block = np.concatenate([noise, np.zeros(size, np.uint8), noise])
        allocation = Allocation(block.ctypes.data + GUARD)
        allocation.block, self.guarded = block, [*self.guarded[-3:], (block, noise)]
        return allocation

    def upload(self, array, address):
        ctypes.memmove(address, array.ctypes.data, array.nbytes)

    def download(self, address, array):
        ctypes.memmove(array.ctypes.data, address, array.nbytes)

    def load(self, source):
        count = re.search(r'@"kernel"\((.*)\)', source)[1].count("i64")
        for pattern, replacement in SWAPS.items():
            source = re.sub(pattern, replacement, source)
        parameters = ", ".join(f"i64 %argument{index}" for index in range(count))
        kernel = Kernel(source + RUNTIME.replace("PARAMETERS", parameters), host())
        signature = ctypes.CFUNCTYPE(None, *[ctypes.c_int32] * 2, *[ctypes.c_int64] * count)
        return kernel, signature(kernel.address)

    def spills(self, function):
        return False

    def warps_at_once(self, function):
        return self.warps

    def launch(self, function, threads, *arguments, block=256):
        for number in range(-(-threads // block)):
            function[1](number, block, *arguments)

    def wait(self):
        for block, noise in self.guarded:
            assert (block[:GUARD] == noise).all(), "a kernel wrote before its memory"
            assert (block[-GUARD:] == noise).all(), "a kernel wrote after its memory"
