"""Input past a limit is refused by a process that has too little memory and processor time to read it."""

import os
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests import reference

pytest.importorskip("resource", reason="needs limits on a process")
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (700_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20,) * 2)
from logreg_core.cli import main
sys.exit(main())
"""


def huge_file(path):
    path.write_text("a,y\n1,0\n2,1\n")
    os.truncate(path, 3_000_000_000)


def wide_file(path):
    path.write_text(("1," * 100_000 + "0\n") * 50)


def many_terms(path):
    reference.frame(100, 40).to_csv(path, index=False)


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def swollen_workbook(path):
    openpyxl.Workbook().save(path)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(80):
            part.write(b" " * 10_000_000)


def long_parquet(path):
    block = pa.table({name: pa.nulls(10_000_000, pa.float64()) for name in "abc"})
    with pq.ParquetWriter(path, block.schema) as writer:
        for _ in range(10):
            writer.write_table(block)


@pytest.mark.parametrize("make", [huge_file, wide_file, many_terms, far_cell, swollen_workbook, long_parquet])
@pytest.mark.slow
def test_refusal_comes_before_the_memory_is_taken(tmp_path, make):
    make(tmp_path / "table")
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, "fit", tmp_path / "table", "--degree", "8"],
        env={
            **os.environ,
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "2",
        },  # each thread reserves memory
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 2, done.stderr
    assert "limit" in done.stderr
