"""validate.py SCHEMA POINTER: prints, for each line of the input, `valid` or why it is not."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

schema = json.loads(Path(sys.argv[1]).read_bytes())
Draft202012Validator.check_schema(schema)
if sys.argv[2] != "#":
    schema = {"$defs": schema["$defs"], "$ref": sys.argv[2]}
validator = Draft202012Validator(schema)
for line in sys.stdin.buffer:
    error = best_match(validator.iter_errors(json.loads(line)))
    print("valid" if error is None else f"{error.json_path}: {error.message!a}")
