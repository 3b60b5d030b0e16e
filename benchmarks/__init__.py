"""Speed and briefing size, against the targets and against other tools. Start with `benchmarks/run --help`."""
