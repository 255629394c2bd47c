"""Prints RapidOCR's text of each picture that is named, with the time that it took, as JSON lines."""
import json
import sys
import time

from rapidocr import RapidOCR

engine = RapidOCR()
for path in sys.argv[1:]:
    start = time.perf_counter()
    text = "\n".join(engine(path).txts or [])
    print(json.dumps({"text": text, "ms": (time.perf_counter() - start) * 1000}))
