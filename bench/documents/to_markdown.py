"""Prints the Markdown of each PDF that is named, with the time that it took, as JSON lines."""
import contextlib
import json
import sys
import time

with contextlib.redirect_stdout(sys.stderr):
    import pymupdf4llm

for path in sys.argv[1:]:
    start = time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):
        markdown = pymupdf4llm.to_markdown(path)
    print(json.dumps({"markdown": markdown, "ms": (time.perf_counter() - start) * 1000}))
