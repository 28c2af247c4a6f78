"""How TensorFlow is started: quietly, and set up for small recurrent models."""

import ctypes
import os
import platform
from contextlib import suppress

# TensorFlow reads these once, as it is imported. A value that the user has set wins.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start(replicas: int = 0) -> None:
    """Gives each op one thread, and splits the CPU into a device a core for training.

    A recurrent step is too small to share among threads; independent batches side by side are
    what uses the cores. TensorFlow fixes both settings at its first op, so a program that has
    already run one keeps its own.
    """
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")
    with suppress(RuntimeError):
        if not tf.config.threading.get_intra_op_parallelism_threads():
            tf.config.threading.set_intra_op_parallelism_threads(1)
        cpu = tf.config.list_physical_devices("CPU")[0]
        count = max(core_count(), replicas)
        if len(tf.config.get_logical_device_configuration(cpu) or ()) < count:
            devices = [tf.config.LogicalDeviceConfiguration()] * count
            tf.config.set_logical_device_configuration(cpu, devices)


def keep_freed_memory() -> None:
    """Has glibc reuse a training step's large buffers. By default it hands each back to the
    kernel, and faulting them in again takes a third of the step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max, arena_max = -1, -4, -8  # from malloc.h
        for parameter, value in ((trim_threshold, 2**31 - 1), (mmap_max, 0), (arena_max, 1)):
            ctypes.CDLL(None).mallopt(parameter, value)
