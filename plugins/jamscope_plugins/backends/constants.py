"""What the backends must agree on."""

# How many values a kernel is given at once. As complex64, the first is 2 MiB, which stays in a
# processor's cache, and the second is 32 MiB, which keeps a GPU busy.
CPU_BLOCK = 1 << 18
GPU_BLOCK = 1 << 22

SGD_MOMENTUM = 0.9  # as the Backend protocol promises
