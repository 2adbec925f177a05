"""Fills the package's own part of the cache, so that a first run is as quick as a later one.

The build runs `python -m eks_blueprints.prebuild`. In a checkout, what you edit afterwards is
worked out on first use instead.
"""

import os
import shutil
import tempfile
from pathlib import Path

from eks_blueprints import cache
from eks_blueprints.catalog import Catalog
from eks_blueprints.hcl.syntax.parsing import read_body, read_template
from eks_blueprints.locations import bundled
from eks_blueprints.rendering import render
from eks_blueprints.rendering.templates import compile_templates
from eks_blueprints.spec.load import load


def main() -> None:
    # A user's own tables may lack what the built-in blueprints need, and must not fail an install.
    for name in ("EKS_BLUEPRINTS_HARDWARE", "EKS_BLUEPRINTS_PRICES"):
        os.environ.pop(name, None)
    shutil.rmtree(cache.PREBUILT, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EKS_BLUEPRINTS_CACHE"] = scratch
        for path in bundled("modules").glob("*/*.tf"):
            read_body(path.read_text("utf-8"), str(path))
        for path in bundled("modules").glob("*/*.tftpl"):
            read_template(path.read_text("utf-8"))
        for folder in bundled("blueprints").glob("*/"):
            compile_templates(folder)
        catalog = Catalog()
        for blueprint in catalog.entries():
            render(load(blueprint.spec_path), catalog)
        cache.PREBUILT.mkdir()
        for entry in Path(scratch, cache.FOLDER).iterdir():
            shutil.copyfile(entry, cache.PREBUILT / entry.name)


if __name__ == "__main__":
    main()
