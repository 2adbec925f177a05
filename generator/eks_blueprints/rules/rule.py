"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable, Iterator
from textwrap import dedent
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from eks_blueprints.hcl import Instance, Place, Unknown
from eks_blueprints.model import Model
from eks_blueprints.model.groups import NodeGroup

Severity = Literal["error", "warning", "unknown"]

EC2_GUIDE = "https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/"
EKS_GUIDE = "https://docs.aws.amazon.com/eks/latest/userguide/"
GITHUB = "https://github.com/"

_HOW_TO_KNOW = (
    "Give missing variables with --var or --var-file, and run `terraform init` for modules. "
    "A folder, its plan and its state each show what the others cannot."
)


class Fault(NamedTuple):
    """`cause` follows the name of its subject, which is the resource's address unless given."""

    severity: Severity
    place: Place
    cause: str
    fix: str
    resource: Instance | None = None
    subject: str = ""

    def of(self, resource: Instance, subject: str = "") -> "Fault":
        return self._replace(resource=resource, subject=subject or resource.address)


Check: TypeAlias = Callable[[Model], Iterable[Fault]]
GroupCheck: TypeAlias = Callable[[Model, NodeGroup], Iterable[Fault]]


class Symptom(Struct, frozen=True):
    """A real message that a fault produces, as `source` quotes it, for `blueprint explain`.

    A text has the symptom when every phrase of `match` is in it, near each other. Case, spaces
    and punctuation do not count, and `|` separates alternatives within a phrase. Without `match`
    the phrases are the parts of `message` between its `...`, which stand for IDs and numbers.
    """

    message: str
    source: str
    match: tuple[str, ...] = ()
    cause: str = ""  # by default, the rule's reason
    fix: str = ""  # by default, to make the rule's summary hold
    hints: tuple[str, ...] = ()  # phrases anywhere in the text that make this cause likelier
    rare: bool = False  # the message usually has another cause, or only follows from one


class Example(Struct, frozen=True):
    """HCL, or a manifest, as a diff: the first column holds `-`, `+` or a space.

    With the `-` lines it fails the rule, and with the `+` lines it passes. `context` is the rest
    of the root module that the rule needs, and is not shown.
    """

    diff: str
    context: str = ""
    manifest: bool = False  # the diff is a workload's YAML, and `context` the whole Terraform

    @property
    def shown(self) -> str:
        return dedent(self.diff).strip("\n")

    @property
    def failing(self) -> str:
        return self._without("+")

    @property
    def mended(self) -> str:
        return self._without("-")

    def _without(self, mark: str) -> str:
        kept = (line[1:] for line in self.shown.splitlines() if not line.startswith(mark))
        return dedent("\n".join(kept)) + "\n" + ("" if self.manifest else dedent(self.context))


class Rule(Struct, frozen=True):
    """`summary` says what must hold, and `reason` what happens if it does not."""

    name: str
    summary: str
    reason: str
    sources: tuple[str, ...]
    check: Check
    symptoms: tuple[Symptom, ...] = ()
    example: Example | None = None


def error(place: Place, cause: str, fix: str) -> Fault:
    """AWS would refuse this, or the hardware could not be used."""
    return Fault("error", place, cause, fix)


def warning(place: Place, cause: str, fix: str) -> Fault:
    """This is costly, or wrong unless something outside this Terraform makes it right."""
    return Fault("warning", place, cause, fix)


def cannot_tell(place: Place, question: str, value: Unknown, fix: str = _HOW_TO_KNOW) -> Fault:
    return Fault("unknown", place, f"cannot tell {question}: {value.why.rstrip('.')}.", fix)


def each_group(check: GroupCheck, spare_templates: bool = False) -> Check:
    """Run a check on each node group. A template that no group uses gives only its errors."""

    def run(model: Model) -> Iterator[Fault]:
        for group in (*model.groups, *(model.spare_templates if spare_templates else ())):
            for fault in check(model, group):
                if group.provisioner != "template" or fault.severity == "error":
                    yield fault.of(group.resource, group.name)

    return run
