"""What compiled code needs from the machine: Numba's settings, instructions, threads and memory."""
