"""sites.py SOURCE: the sites in the JSON on stdin are those that SOURCE's comments name."""
import json
import re
import sys


def marks(pattern):
    with open(sys.argv[1], encoding="utf-8") as source:
        return {(*mark.groups(), sys.argv[1], number) for number, line in enumerate(source, 1)
                if (mark := re.search(pattern, line))}


def place(site):
    return site["symbol"], site["file"], site["line"]


sites = json.loads("{" + sys.stdin.read() + '"ranks":0}')["sites"]
found = {place(site) for site in sites}
assert found and found == marks(r"site: (.*?)(?: \*/)?$"), found
callers = {(site["symbol"], *place(site["called_from"])) for site in sites if site["called_from"]}
assert callers >= marks(r"(\S+) is called from (\S+)"), callers
assert all(site["called_from"] is None for site in sites if site["symbol"] in ("main", "heat"))
