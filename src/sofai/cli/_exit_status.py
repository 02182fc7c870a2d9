"""The exit statuses. Where several apply to one call, it ends with the highest."""

SUCCESS = 0
NOT_ALL_DONE = 1  # Some problem is not solved, or some plan or model is not valid.
BAD_INPUT = 2
TOOL_FAILED = 3
OUT_OF_MEMORY = 4
INTERRUPTED = 130  # Shells report Ctrl-C as 128 plus the number of SIGINT.
