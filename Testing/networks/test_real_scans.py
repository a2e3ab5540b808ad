"""The default methods on real scans, against the experts' labels.

Each case lists how far the shipped weights are from the experts. A value may come closer, but may move away only by a small
margin, which allows for other processors' arithmetic. New weights need new figures, and a reason for each that gets worse.
No `test` case is used, so that these figures can never steer a choice towards the reported ones.
"""

from dataclasses import replace

import numpy as np
import pytest

from cardiacmr import Label, analyse_cine, analyse_scar
from cardiacmr.evaluate.datasets import read_cases

MARGINS = {"ml": 1.5, "g": 1.0, "percent": 1.0}
"""By the unit that ends a key."""
DICE_MARGIN = 0.01
MUSCLE_G_PER_ML = 1.05
LV, RV, MVO = [Label.CAVITY], [Label.RV], [Label.MVO]
SCAR = [Label.SCAR, *MVO]
MYOCARDIUM = [Label.MYOCARDIUM, *SCAR]

ACDC_KEYS = ("lv_edv_ml", "lv_esv_ml", "lv_ef_percent", "lv_mass_g", "rv_edv_ml", "rv_esv_ml", "rv_ef_percent")
ACDC = {
    "patient001": ((0.4, 0.7, 0.1, 0.1, 6.5, 12.5, 6.7), (0.980, 0.971, 0.908, 0.911, 0.948, 0.888), []),
    "patient021": ((3.8, 1.7, 1.8, 2.7, 3.5, 2.5, 0.9), (0.959, 0.930, 0.927, 0.949, 0.953, 0.801), ["uncertain_base"]),
    "patient041": ((2.0, 1.8, 0.5, 3.5, 5.5, 2.6, 6.8), (0.967, 0.953, 0.915, 0.899, 0.943, 0.853), []),
    "patient061": ((3.4, 0.8, 1.5, 5.1, 3.0, 1.4, 1.4), (0.978, 0.957, 0.921, 0.947, 0.973, 0.933), []),
    "patient081": (
        (2.1, 2.2, 0.8, 1.6, 10.0, 17.7, 6.2),
        (0.978, 0.966, 0.887, 0.924, 0.954, 0.883),
        ["off_axis", "uncertain_base"],
    ),
}
"""Of each diagnosis, the first patient whom the cine weights never saw: the errors in `ACDC_KEYS`, the Dice of LV, myocardium
and RV, each at ED and ES, and the checks that may be raised."""

EMIDEC_KEYS = ("lv_mass_g", "scar_mass_g", "scar_percent", "mvo_mass_g")
EMIDEC = {
    ("Case_N013", "automatic"): ((2.7, 0.0, 0.0, 0.0), (0.917, 1.0, 1.0)),
    ("Case_N013", "in contours"): ((0.0, 0.0, 0.0, 0.0), (1.0, 1.0, 1.0)),
    ("Case_P002", "automatic"): ((3.1, 2.5, 1.8, 1.9), (0.938, 0.889, 0.827)),
    ("Case_P002", "in contours"): ((0.0, 1.9, 1.1, 1.4), (1.0, 0.915, 0.874)),
    ("Case_P017", "automatic"): ((5.2, 0.3, 0.3, 0.0), (0.917, 0.776, 1.0)),
    ("Case_P017", "in contours"): ((0.0, 0.1, 0.1, 0.0), (1.0, 0.829, 1.0)),
}
"""The first healthy heart, infarct with MVO and infarct without: the errors in `EMIDEC_KEYS`, and the Dice of myocardium, scar
and MVO. The scar weights saw every `train` patient, so these figures guard the method and do not state its accuracy."""


def read_case(folder, name):
    cases = read_cases(folder)
    (case,) = replace(cases, entries=[entry for entry in cases.entries if entry.name == name and entry.split != "test"])
    return case


def volume_ml(case, image_index, tissue):
    return np.isin(case.labels[image_index], tissue).sum() * case.study.geometry.voxel_ml


def experts_function(case, ventricle, tissue):
    edv, esv = (volume_ml(case, case.stacks[moment], tissue) for moment in ("ED", "ES"))
    return {f"{ventricle}_edv_ml": edv, f"{ventricle}_esv_ml": esv, f"{ventricle}_ef_percent": 100 * (1 - esv / edv)}


def dice(analysis, case, image_index, tissue):
    """It is 1 where neither has the tissue, and 0 where only one has."""
    found, drawn = (np.isin(labels[image_index], tissue) for labels in (analysis.segmentation.labels, case.labels))
    return 2 * (found & drawn).sum() / total if (total := found.sum() + drawn.sum()) else 1.0


def assert_no_further_from(experts, results, keys, errors):
    limits = {key: error + MARGINS[key.rpartition("_")[2]] for key, error in zip(keys, errors, strict=True)}
    assert {key: results[key] for key in keys} == {key: pytest.approx(experts[key], abs=limits[key]) for key in keys}


def assert_no_less_overlap(found, recorded):
    assert min(np.subtract(found, recorded)) >= -DICE_MARGIN, np.round(found, 3)


def checks_of(analysis):
    return {warning["code"] for warning in analysis.results["warnings"] if warning["level"] == "check"}


@pytest.mark.parametrize("name", ACDC)
def test_an_unseen_acdc_patient_gets_the_experts_ventricles_and_myocardium(data_folder, name):
    case, (errors, dices, allowed_checks) = read_case(data_folder / "acdc", name), ACDC[name]
    analysis = analyse_cine(case.study)
    experts = experts_function(case, "lv", LV) | experts_function(case, "rv", RV)
    experts["lv_mass_g"] = MUSCLE_G_PER_ML * volume_ml(case, 0, MYOCARDIUM)
    assert_no_further_from(experts, analysis.results, ACDC_KEYS, errors)
    assert_no_less_overlap([dice(analysis, case, phase, tissue) for tissue in (LV, MYOCARDIUM, RV) for phase in (0, 1)], dices)
    assert checks_of(analysis) <= set(allowed_checks)


def test_a_whole_sunnybrook_dicom_study_gets_the_experts_phases_and_left_ventricle(data_folder):
    case = read_case(data_folder / "dicom", "SCD0000101")
    analysis, experts = analyse_cine(case.study), experts_function(case, "lv", LV)
    assert_no_further_from(experts, analysis.results, ("lv_edv_ml", "lv_esv_ml", "lv_ef_percent"), (9.7, 9.0, 1.0))
    assert_no_less_overlap([dice(analysis, case, case.stacks[moment], LV) for moment in ("ED", "ES")], (0.944, 0.930))
    for key, moment in (("ed_phase", "ED"), ("es_phase", "ES")):
        assert analysis.results[key] == pytest.approx(np.median(case.stacks[moment][0]), abs=1)
    assert checks_of(analysis) == set()


@pytest.mark.parametrize(("name", "mode"), EMIDEC)
def test_real_late_enhancement_gets_the_experts_myocardium_scar_and_mvo(data_folder, name, mode):
    case, (errors, dices) = read_case(data_folder / "emidec", name), EMIDEC[name, mode]
    analysis = analyse_scar(case.study, contours=np.minimum(case.labels, 2) if mode == "in contours" else None)
    muscle, scar, mvo = (MUSCLE_G_PER_ML * volume_ml(case, 0, tissue) for tissue in (MYOCARDIUM, SCAR, MVO))
    experts = {"lv_mass_g": muscle, "scar_mass_g": scar, "scar_percent": 100 * scar / muscle, "mvo_mass_g": mvo}
    assert_no_further_from(experts, analysis.results, EMIDEC_KEYS, errors)
    assert_no_less_overlap([dice(analysis, case, 0, tissue) for tissue in (MYOCARDIUM, SCAR, MVO)], dices)
    assert checks_of(analysis) == set()
