"""The spec's JSON Schema, which editors use for completion and checks."""

from pathlib import Path

import msgspec

from eks_blueprints.cache import cached, fingerprint
from eks_blueprints.spec.types import Spec

SCHEMA_FILE = "blueprint.schema.json"
_TYPES = ("hardware", "spec")  # the packages that define the spec's types


def schema_json() -> bytes:
    """The schema as `blueprint schema` prints it, and as it stands beside a saved spec."""
    package = Path(__file__).parents[1]
    code = fingerprint(path for part in _TYPES for path in (package / part).glob("*.py"))
    return cached(("schema", msgspec.__version__, code), _generate, bytes, bytes)


def _generate() -> bytes:
    generated = msgspec.json.schema(Spec)
    definitions = generated["$defs"]
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **definitions.pop("Spec"),
        "patternProperties": {"^x-": {}, "^\\$schema$": {"type": "string"}},
        "$defs": definitions,
    }
    return msgspec.json.format(msgspec.json.encode(schema), indent=2) + b"\n"
