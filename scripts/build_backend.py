"""Maturin, after building the page that the wheel holds. It is what `pip install git+URL` runs."""

import subprocess
from pathlib import Path
from typing import Any

import maturin

build_sdist = maturin.build_sdist
get_requires_for_build_wheel = maturin.get_requires_for_build_wheel


def build_wheel(directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    if not Path("dist/index.html").is_file():
        subprocess.run(["bash", "run", "site"], check=True)
    return str(maturin.build_wheel(directory, config_settings, metadata_directory))
