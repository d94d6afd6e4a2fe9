"""Times each feature through each interface, on simulated inputs, and prints Markdown tables."""

import argparse
import os
import platform
import secrets
from importlib import import_module

from benchmarks import commands, serving
from benchmarks.installation import Services

AREAS = ("commands", "serving", "detector")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=AREAS, default=AREAS)
    parser.add_argument("--samples", type=int, default=100_000, help="of the large input, with ten readings each")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="by default a new one each time")
    parser.add_argument("--no-exports", action="store_true", help="they take minutes on a very large input")
    parser.add_argument("--postgres", default="", metavar="URL", help="a server on which to create scratch databases")
    parser.add_argument("--redis", default="", metavar="URL", help="a Redis database that nothing else uses")
    args = parser.parse_args()
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # As the foodrisk command does.

    print(f"Seed {args.seed}; {os.cpu_count()} cores; {platform.machine()}; Python {platform.python_version()}")
    services = Services(args.postgres, args.redis)
    if "commands" in args.only:
        commands.run(services, args.samples, args.seed)
    if "serving" in args.only:
        serving.run(services, args.samples, args.seed, exports=not args.no_exports)
    if "detector" in args.only:
        # Last, and loaded late: a child process's peak memory would otherwise start from torch's.
        import_module("benchmarks.detector").run(args.seed)


if __name__ == "__main__":
    main()
