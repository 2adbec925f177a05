"""Every known message: the rules' own symptoms, and those in `known/` that no rule can see."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml
from msgspec.structs import replace

from eks_blueprints.rules import RULES
from eks_blueprints.rules.rule import Symptom


@dataclass(frozen=True)
class Entry:
    """`rule` names the rule that finds this cause, and `topic` its part of the manual's page."""

    symptom: Symptom
    rule: str | None
    topic: str = ""


@cache
def entries() -> tuple[Entry, ...]:
    found = [
        Entry(
            replace(each, cause=each.cause or rule.reason, fix=each.fix or rule.summary), rule.name
        )
        for rule in RULES
        for each in rule.symptoms
    ]
    for path in sorted(Path(__file__).with_name("known").glob("*.yaml")):
        topic = yaml.load(path.read_bytes(), yaml.CSafeLoader)
        for each in topic["entries"]:
            rule = each.pop("rule", None)
            lists = {key: tuple(each.pop(key, ())) for key in ("match", "hints")}
            symptom = replace(Symptom(**each), match=lists["match"], hints=lists["hints"])
            found.append(Entry(symptom, rule, topic["title"]))
    return tuple(found)
