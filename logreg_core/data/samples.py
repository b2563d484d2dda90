"""The tables that come with the product."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logreg_core.data.dataset import Dataset, load
from logreg_core.data.labels import find_name
from logreg_core.data.options import DataOptions
from logreg_core.locations import SAMPLES_FOLDER


@dataclass(frozen=True)
class Sample:
    title: str
    file: str
    description: str
    options: DataOptions


SAMPLES = {
    "exams": Sample(
        "Exam scores (generated)",
        "exams_generated.csv",
        "100 applicants: two exam scores, and whether they were admitted.",
        DataOptions(target="Admitted"),
    ),
    "separable": Sample(
        "Separable classes (generated)",
        "separable_generated.csv",
        "60 points that a straight line splits perfectly, so no finite optimum exists.",
        DataOptions(target="Class"),
    ),
    "rings": Sample(
        "Rings (generated)",
        "rings_generated.csv",
        "120 points with a noisy round boundary, for polynomial terms and overfitting.",
        DataOptions(target="Inside"),
    ),
    "valley": Sample(
        "Narrow valley (generated)",
        "valley_generated.csv",
        "200 points with two strongly correlated features, which slow plain descent down.",
        DataOptions(target="Class"),
    ),
    "penguins": Sample(
        "Palmer penguins",
        "penguins.csv",
        "344 penguins: tell their sex from body measurements, species and island.",
        DataOptions(target="sex"),
    ),
    "breast-cancer": Sample(
        "Wisconsin breast cancer",
        "breast_cancer.csv",
        "569 biopsies: 30 measurements of cell nuclei, malignant or benign.",
        DataOptions(target="diagnosis"),
    ),
}


def sample_path(key: str) -> Path:
    return SAMPLES_FOLDER / SAMPLES[find_name(key, SAMPLES, "sample")].file


def load_sample(key: str, **options: Any) -> Dataset:
    """Load a sample; the keywords are those of `load`, and overrule the sample's own."""
    sample = SAMPLES[find_name(key, SAMPLES, "sample")]
    return load(sample_path(key), **(sample.options.changed() | options))
