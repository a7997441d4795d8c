"""The GPU's kernels. They work on a slab, whose layout engines/gpu/layout.py describes."""
