import csv
import shutil

import numpy as np
import pytest

from cardiacmr.errors import InputError
from cardiacmr.evaluate.datasets import read_cases
from cardiacmr.study import Label


def test_acdc_as_published_gives_split_group_and_our_labels_with_ed_first(acdc, heart):
    cases = list(read_cases(acdc))
    assert [(case.name, case.split, case.group) for case in cases] == [
        ("patient101", "test", "NOR"),
        ("patient001", "train", "NOR"),
    ]
    for case in cases:
        assert np.array_equal(case.labels, heart.labels[[heart.ed_phase, heart.es_phase]])
        assert np.array_equal(case.study.pixels[case.stacks["ES"]], heart.study.pixels[heart.es_phase])


def test_a_list_of_cases_chooses_them_and_sets_split_and_group(acdc):
    (acdc / "cases.csv").write_text("case,split,group\npatient001,tune,DCM\n", "utf-8-sig")
    assert [(case.name, case.split, case.group) for case in read_cases(acdc, ["tune"])] == [("patient001", "tune", "DCM")]
    with pytest.raises(InputError, match="no split 'test'"):
        read_cases(acdc, ["test"])
    (acdc / "cases.csv").write_text("case,split\npatient002,tune\n")
    with pytest.raises(InputError, match="lists patient002"):
        read_cases(acdc)


def test_sunnybrook_s_contours_land_on_their_images(sunnybrook, heart):
    (case,) = read_cases(sunnybrook)
    assert (case.name, case.split, case.group, case.sparse) == ("SC-N-02", "train", "N", True)
    for stack, phase in (("ED", heart.ed_phase), ("ES", heart.es_phase)):
        assert set(case.stacks[stack][0]) == {phase}
        assert np.array_equal(case.labels[phase] == Label.CAVITY, heart.labels[phase] == Label.CAVITY)


def test_emidec_as_published_tells_normal_from_infarct(emidec):
    data = read_cases(emidec)
    assert data.task == "scar"
    assert [(case.group, bool((case.labels == Label.SCAR).any())) for case in data] == [("normal", False), ("infarct", True)]


def test_a_folder_of_no_data_set_or_of_two_is_refused(acdc, emidec, tmp_path):
    with pytest.raises(InputError, match="no labelled cases"):
        read_cases(tmp_path / "nothing")
    with pytest.raises(InputError, match="both ACDC and EMIDEC"):
        read_cases(tmp_path)


def test_a_damaged_case_is_named(sunnybrook):
    next(sunnybrook.rglob("*icontour*")).write_text("not numbers")
    with pytest.raises(InputError, match="SC-N-02 cannot be read"):
        list(read_cases(sunnybrook))


def test_the_real_contours_keep_their_volumes_as_labels(data_folder):
    with (data_folder / "dicom/cases.csv").open() as file:
        listed = {row["case"]: (float(row["edv_ml"]), float(row["esv_ml"])) for row in csv.DictReader(file)}
    for case in read_cases(data_folder / "dicom"):
        volumes = [
            (case.labels[case.stacks[stack]] == Label.CAVITY).sum() * case.study.geometry.voxel_ml for stack in ("ED", "ES")
        ]
        assert volumes == pytest.approx(listed[case.name], rel=0.003)


def test_two_patients_of_one_name_are_refused_and_a_split_is_a_word_of_its_own(acdc, tmp_path):
    patient = next(acdc.rglob("patient001"))
    shutil.copytree(patient, tmp_path / "own/latest_scans/patient001")
    assert [entry.split for entry in read_cases(tmp_path / "own").entries] == [""]
    shutil.copytree(patient, tmp_path / "own/other_site/patient001")
    with pytest.raises(InputError, match="several cases"):
        read_cases(tmp_path / "own")
