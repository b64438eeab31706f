"""The options that several studies of Life have."""

from halolife_bench import values
from halolife_bench.study import Option
from halolife_bench.values import count, counts, counts_or_auto, line, one_of, several

AS_FOR_RUN = "as for halolife run"

START = [
    Option("rule", values.rules, "LIST", AS_FOR_RUN),
    Option("boundary", several(one_of("dead", "torus")), "LIST", "dead or torus"),
    Option("seed", values.seeds, "LIST", AS_FOR_RUN),
    Option("density", several(values.density), "LIST", AS_FOR_RUN),
    Option("input", values.paths, "LIST", "files, which may bring their own rule and size"),
]
SIZES = Option("sizes", several(values.size), "LIST", "for --rows and --cols, as 4096,1000x8000")
BOARD = [
    Option("rows", counts, "LIST", "of the board", "12800", "2048"),
    Option("cols", counts, "LIST", "of the board", "12800", "2048"),
    SIZES,
]
GENERATIONS = Option("generations", counts, "LIST", "of each run", "100")
NODES = [
    Option("nodes", counts, "LIST", "whole nodes instead, with a worker on each core or GPU"),
    Option("cores_per_node", count, "N", "to use (default: all, where Slurm can tell)"),
]
CORES = Option("cores", counts, "LIST", "to use (default: all here; 24 under slurm and smpi)")
WORKERS = Option("workers", counts, "LIST", "such as 1-4,8 (default: 1-24; fabric: 1,2,4,...,1024)")
KERNEL = Option("kernel", several(line), "LIST", AS_FOR_RUN)
BALANCE = Option("balance", several(one_of("on", "off")), "LIST", "on or off")
THREADS = Option("threads", values.thread_counts, "LIST", "workers in each rank", "1")
ENGINE = [
    THREADS,
    Option("halo_depth", counts_or_auto, "LIST", f"{AS_FOR_RUN}, or auto"),
    Option("max_delay", counts_or_auto, "LIST", f"{AS_FOR_RUN}, or auto"),
    Option("kernel", several(line), "LIST", f"{AS_FOR_RUN}; with opencl, a worker is a GPU"),
    BALANCE,
    Option("gpus", counts, "LIST", "for opencl (default: --workers, or 1,2,4,... as there are)"),
    Option("gpus_per_node", count, "N", "to use (default: all, where Slurm can tell)"),
]
