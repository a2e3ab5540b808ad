"""Phantoms saved in the layouts of the public data sets."""

import nibabel
import numpy as np
import pytest
from skimage.measure import find_contours

from cardiacmr import phantom


def save(path, voxels, geometry):
    path.parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(nibabel.Nifti1Image(voxels.T, np.diag([*geometry.pixel_mm[::-1], geometry.slice_mm, 1])), path)


@pytest.fixture(scope="session")
def heart():
    return phantom.cine_phantom(phases=4, shape=(112, 112), pixel_mm=2.0)


@pytest.fixture
def acdc(heart, tmp_path):
    """As published. The second patient's ED is the later frame."""
    for folder, frames in (("training/patient001", (1, 12)), ("testing/patient101", (14, 3))):
        patient = tmp_path / "acdc" / folder
        for frame, phase in zip(frames, (heart.ed_phase, heart.es_phase), strict=True):
            stem, labels = f"{patient.name}_frame{frame:02d}", np.array([0, 3, 2, 0, 0, 1], np.uint8)[heart.labels[phase]]
            save(patient / f"{stem}.nii.gz", heart.study.pixels[phase], heart.study.geometry)
            save(patient / f"{stem}_gt.nii.gz", labels, heart.study.geometry)
        (patient / "Info.cfg").write_text(f"ED: {frames[0]}\nES: {frames[1]}\nGroup: NOR\n")
    return tmp_path / "acdc"


@pytest.fixture
def sunnybrook(heart, tmp_path):
    """As the challenge published it: DICOM and contours in two trees, whose names differ in their zeros."""
    files = phantom.write_dicom(heart.study, tmp_path / "sunnybrook/DICOM/SC-N-2/DICOM", task="cine")
    contours = tmp_path / "sunnybrook/TrainingDataContours/SC-N-02/contours-manual/IRCCI-expert"
    contours.mkdir(parents=True)
    for number, (index, phase) in enumerate(np.ndindex(heart.labels.shape[1::-1]), 1):
        assert f"{number:04d}" in files[number - 1].name
        labels = heart.labels[phase, index]
        drawn = {"i": labels == 1} | ({"o": np.isin(labels, [1, 2])} if phase == heart.ed_phase and index % 2 else {})
        for letter, mask in drawn.items() if phase in (heart.ed_phase, heart.es_phase) and (labels == 1).any() else ():
            curve = max(find_contours(mask, 0.5), key=len)
            np.savetxt(contours / f"IM-0001-{number:04d}-{letter}contour-manual.txt", curve[:, ::-1] + 0.5)
    return tmp_path / "sunnybrook"


@pytest.fixture
def emidec(lge_phantom, tmp_path):
    healthy = phantom.lge_phantom(shape=(96, 96), pixel_mm=1.8, scar="none")
    for name, made in (("Case_P001", lge_phantom), ("Case_N002", healthy)):
        save(tmp_path / f"emidec/{name}/Images/{name}.nii.gz", made.study.pixels[0], made.study.geometry)
        save(tmp_path / f"emidec/{name}/Contours/{name}.nii.gz", made.labels[0] * (made.labels[0] < 5), made.study.geometry)
    return tmp_path / "emidec"
