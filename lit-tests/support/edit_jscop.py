"""Usage: edit_jscop.py FROM TO [EDIT...]

Copies the JSCoP files of one directory to another, new one, with each edit applied:

    context=TEXT                        sets the context
    array=NAME,TYPE,SIZE...             adds an array
    schedule:STATEMENT=TEXT             sets a statement's schedule; likewise domain and name
    access:STATEMENT:KIND:OLD=TEXT      sets the first relation of that kind that holds OLD
    drop=STATEMENT                      removes a statement
    foreign                             removes what only polly-rs writes
    shuffle                             reverses the statements and their accesses
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any


def edit(document: dict[str, Any], instruction: str) -> None:
    target, _, text = instruction.partition("=")
    statements = document["statements"]
    by_name = {statement["name"]: statement for statement in statements}
    match target.split(":"):
        case ["context"]:
            document["context"] = text
        case ["array"]:
            name, element, *sizes = text.split(",")
            document["arrays"].append({"name": name, "type": element, "sizes": sizes})
        case ["schedule" | "domain" | "name" as key, name]:
            by_name[name][key] = text
        case ["access", name, kind, old]:
            accesses = (access for access in by_name[name]["accesses"] if access["kind"] == kind)
            next(access for access in accesses if old in access["relation"])["relation"] = text
        case ["drop"]:
            statements.remove(by_name[text])
        case ["foreign"]:
            del document["version"]
            for statement in statements:
                for access in statement["accesses"]:
                    del access["id"]
        case ["shuffle"]:
            statements.reverse()
            for statement in statements:
                statement["accesses"].reverse()
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    source, destination = map(Path, sys.argv[1:3])
    shutil.rmtree(destination, ignore_errors=True)
    destination.mkdir()
    for path in source.glob("*.jscop"):
        contents = json.loads(path.read_text())
        for argument in sys.argv[3:]:
            edit(contents, argument)
        (destination / path.name).write_text(json.dumps(contents, indent=2))
