"""Files from real instruments and repositories, against what their owners say they hold."""

import json

import numpy as np
import pytest

from pls_core import read_table

# The target and the metadata of each file, and no other option.
EXPORTS = {
    "foss_semicolon_X.csv": ("cp", "foss_semicolon_Y.csv", 8.26),
    "sugarcane_micronir.CSV": ("TS", "sugarcane_references.csv", 4.76),
    "gasoline_r_export.csv": ("octane", None, 85.3),
    "cheese_scio.csv": ("Protein", None, 23),
    "whey_mir_columns.csv": (None, None, None),
    "raman_labspec_map.txt": (None, None, None),
    "sediment_dpt/": ("Bsi", "sediment_wet_chemistry.csv", 21),
    "metaboanalyst_rows.csv": ("Muscle loss", None, "cachexic"),
    "metaboanalyst_columns.csv": ("Groups", None, "After"),
    "GSE285754_series_matrix.txt": ("strain", None, "5xFAD"),
    "mzmine_quant.csv": ("Sample", "mzmine_metadata.txt", "PPL"),
    "w4m/dataMatrix.tsv": ("batch", "w4m/sampleMetadata.tsv", "b1"),
    "tecator.xlsx": ("fat", None, 22.5),
    "jcamp/PE1800.DX": (None, None, None),
    "jcamp/LABCALC.DX": (None, None, None),
}


@pytest.fixture
def folder(data_dir):
    if not (data_dir / "tables").is_dir():
        pytest.skip("needs the folder tables/ in PLS_CORE_DATA")
    return data_dir / "tables"


def assert_as_expected(table, folder, name):
    listed = json.loads((folder / "expected.json").read_text())
    (expected,) = [entry for entry in listed if entry["file"] == name]
    assert table.shape == (expected["n_samples"], expected["n_variables"])
    np.testing.assert_allclose(table.X.flat[[0, -1]], [expected["first"], expected["last"]])


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_only_its_target_and_metadata(folder, name):
    target, metadata, first = EXPORTS[name]
    table = read_table(folder / name, target, metadata=metadata and folder / metadata)
    assert_as_expected(table, folder, name)
    assert table.y is None if target is None else table.y[0] == first


@pytest.mark.parametrize("name", [name for name in EXPORTS if EXPORTS[name][0]])
def test_without_a_target_an_export_is_read_right_or_asks_which_way_it_runs(folder, name):
    try:
        table = read_table(folder / name)
    except ValueError as error:
        assert 'samples="columns"' in str(error)
        table = read_table(folder / name, samples="columns")
    assert_as_expected(table, folder, name)


def test_zeros_for_unmeasured_samples_stop_the_run(folder):
    files = dict(path=folder / "foss_semicolon_X.csv", metadata=folder / "foss_semicolon_Y.csv")
    with pytest.raises(ValueError, match="missing_values=0"):
        read_table(target="ash", **files)
    table = read_table(target=["dm", "ash"], missing_values=0, **files)
    assert np.isnan(table.y).sum(axis=0).tolist() == [2, 3]
