"""A file that is parsed by its shape gives the tree that the grammar gives for its own text."""

from contextlib import suppress
from pathlib import Path

import pytest

from eks_blueprints import InputError
from eks_blueprints.hcl.syntax.gate import check_syntax
from eks_blueprints.hcl.syntax.grammar import parse_items
from eks_blueprints.hcl.syntax.parsing import read_body, source_text
from eks_blueprints.hcl.syntax.shapes import parse_by_shape
from eks_blueprints.hcl.syntax.tree import UnreadableError
from tests.hcl.generated import expressions

ROOT = Path(__file__).parents[2]
GROUP = (
    'module "{}" {{\n  zones = {{ "{}" = ["{}.${{x}}"] }}\n  size = {{ min = 0, max = {} }}\n}}\n'
)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EKS_BLUEPRINTS_CACHE", str(tmp_path))


def assert_same_tree(text):
    # By `repr`, since 1 == True. The second tree comes from the cache.
    trees = [repr(parse_by_shape(text, parse_items)) for _ in range(2)]
    assert trees == [repr(parse_items(text))] * 2, text


def test_files_that_differ_in_literals_share_one_parse_and_keep_their_own_values():
    parsed = []
    for values in (("a", "use1-az1", "p5", 2), ("training", "apne1-az4", "trn2", 512)):
        text = GROUP.format(*values)
        tree = parse_by_shape(text, lambda shape: parsed.append(shape) or parse_items(shape))
        assert tree == parse_items(text)
    assert len(parsed) == 1


@pytest.mark.parametrize(
    "text",
    [
        'a = "1"\nb = 1\nc = true\nd = 007\ne = -1\nf = 1-2',
        "a = 1.5\nb = 1e3\nc = 1e+3\nd = 1234567890123456789\ne = x.0 == 1",
        'a = "e\u0301 🙂\t#"\nb = "// }"\nc = "a\\n"\nd = "$${x}"',
        'a = "\\u00000"\nb = "\\U000000001"\nc = "first"\nd = "second"',
        'a = { "null" = 1, null = 2, ("k") = x["k"][0] }',
        'a = "${"x"} = 1 ${f("y", { n = 2 })}"',
        'a = ""\nb = "${x}"\nc = "stripped ${~x}"\nd = "kept ${x~} "',
        'a = "a$${x}"\nb = "a %{~if x}b%{endif}"',
        'a = <<-EOT\n  "text" = 1\n  ${f("code")}\n  EOT\nb = "after"',
        '# "comment" = 1\n/* "comment" = 2 */ a = /* " */ "value"',
    ],
)
def test_only_literals_are_replaced(text):
    check_syntax(text, "main.tf")
    assert_same_tree(text)


def test_a_file_whose_placeholders_are_lost_is_parsed_as_it_is():
    def parse(text):
        return parse_items(text.replace("\0", ""))

    assert parse_by_shape('lost = "x"', parse) == [["lost", 1, ["literal", "x"]]]


def test_a_known_shape_does_not_skip_the_syntax_check():
    read_body('a = "x"\n', "main.tf")
    with pytest.raises(InputError, match="NUL"):
        read_body('a = "\0"\n', "main.tf")


def test_generated_expressions():
    for source in expressions(seed=1, count=500):
        assert_same_tree(f"a = {source}\n")


def test_the_modules_the_renderings_and_the_cases():
    patterns = ("modules/*/*.tf", "blueprints/*/rendered/*.tf", "tests/cases/**/*.tf")
    compared = 0
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        with suppress(InputError, UnreadableError):  # some cases are broken on purpose
            text = source_text(path.read_bytes(), path.name)
            check_syntax(text, path.name)
            assert_same_tree(text)
            compared += 1
    assert compared > 200
