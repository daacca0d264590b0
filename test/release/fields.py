"""fields.py NAME: prints the path and type of each field in NAME.json, as fields.txt has them."""
import json
import sys

TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", type(None): "null"}


def fields(path, value):
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields(f"{path}.{key}", member)
    elif isinstance(value, list):
        for element in value:
            # A trace has several kinds of event, each with its own fields.
            kind = element.get("ph", "") if isinstance(element, dict) else ""
            yield from fields(f"{path}[{kind}]", element)
    else:
        yield f"{path} {TYPES[type(value)]}"


with open(sys.argv[1] + ".json", encoding="utf-8") as file:
    print(*sorted(set(fields(sys.argv[1], json.load(file)))), sep="\n")
