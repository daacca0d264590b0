"""sites.py SOURCE: the sites in the JSON on stdin are those that SOURCE's comments name."""
import json
import re
import sys

with open(sys.argv[1], encoding="utf-8") as source:
    wanted = [(mark[1], sys.argv[1], number) for number, line in enumerate(source, 1)
              if (mark := re.search(r"site: (\S+)", line))]
sites = json.loads("{" + sys.stdin.read() + '"ranks":0}')["sites"]
found = [(site["symbol"], site["file"], site["line"]) for site in sites]
assert wanted and sorted(found, key=str) == sorted(wanted, key=str), found
