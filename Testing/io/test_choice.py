"""The short-axis stack is found in a whole examination, or the user is asked."""

import pytest

from cardiacmr.errors import InputError
from cardiacmr.io import list_series, read_examination, read_study

from .rewriting import as_series, change, codes, flat, long_axis, move, save, spoil

MAGNITUDE = ["ORIGINAL", "PRIMARY", "M"]


@pytest.fixture(scope="module")
def examination(cine, lge, tmp_path_factory):
    plain = {"InversionTime": None, "ScanningSequence": "GR", "ImageType": MAGNITUDE}
    others = [
        *as_series(lge.images(), 3, SeriesDescription="localizer_sax", **plain),
        *as_series(long_axis(cine.slices()[:1]), 4, SeriesDescription="cine_2ch"),
        *as_series(long_axis(cine.slices()[:7]), 5, SeriesDescription="cine 4CH stack"),
        *as_series(flat(cine.slices()[:3]), 6, SeriesDescription="flow_150_tp"),
        *as_series(lge.images(), 7, SeriesDescription="T1Map_SAX", ImageType=["DERIVED", "PRIMARY", "T1 MAP"]),
        *as_series(lge.images(), 8, SeriesDescription="SA T2 STIR", ImageType=MAGNITUDE),
        *as_series(long_axis(lge.slices()[:3]), 9, SeriesDescription=""),
        *as_series(move(cine.slices()[0], normal_mm=-33), 10, SeriesDescription="cine valve"),
        *as_series(lge.images(), 11, SeriesDescription="SA LGE PSIR_MAG", ImageType=MAGNITUDE),
        *flat(as_series(lge.images()[2:5], 12, SeriesDescription="", InversionTime=time) for time in (100, 180, 900, 1800)),
    ]
    inversions = others[-12:]
    change(inversions, SeriesInstanceUID=inversions[0].SeriesInstanceUID)
    images = spoil(others) + cine.images() + lge.images()
    save(change(images, StudyInstanceUID=images[0].StudyInstanceUID), folder := tmp_path_factory.mktemp("examination"))
    return folder


def test_cine_takes_the_short_axis_cine_and_says_which(examination, cine):
    cine.assert_same(study := cine.read(examination))
    assert codes(study) == ["series_chosen"]
    assert "series 1;" in study.warnings[0].text


def test_scar_takes_the_phase_sensitive_stack_and_says_so(examination, lge):
    lge.assert_same(study := lge.read(examination))
    assert codes(study) == ["series_chosen", "psir_chosen"]


def test_the_listing_marks_the_stack_for_each_task(examination):
    listed = list_series(examination)
    chosen = [(each.key, each.kind, each.slices, each.phases, each.tasks) for each in listed if each.tasks]
    assert chosen == [("1", "cine", 8, 12, ("cine",)), ("2", "lge", 8, 1, ("scar",))]
    assert {each.key for each in listed if each.kind == "other"} == {"3", "6", "7", "8", "12"}


@pytest.mark.parametrize("series", ["11", "sa lge psir_mag"])
def test_the_user_can_take_the_magnitude_images(examination, lge, series):
    assert (lge.read(examination, series=series).pixels == lge.study.pixels[:, :, ::-1]).all()


def test_an_unknown_series_is_refused_with_the_listing(examination):
    with pytest.raises(InputError, match=r"(?s)no series '99'.*series 5 'cine 4CH stack'"):
        read_study(examination, series="99")


def test_the_real_stack_is_found_beside_unnamed_long_axis_views(real, tmp_path):
    save(real.images() + spoil(as_series(long_axis(real.slices()[:5]), 2)), tmp_path)
    real.assert_same(real.read(tmp_path))


@pytest.mark.parametrize("name", ["SA cine", "SA cine repeat"])
@pytest.mark.parametrize("offset_mm", [0, 4])
def test_two_whole_stacks_are_listed_for_the_user_to_choose(cine, name, offset_mm, tmp_path):
    save(cine.images() + move(spoil(as_series(cine.images(), 20, SeriesDescription=name)), normal_mm=offset_mm), tmp_path)
    with pytest.raises(InputError, match=r"(?s)--series.*series 1 .*series 20 "):
        cine.read(tmp_path)
    cine.assert_same(cine.read(tmp_path, series="1"))


def test_the_scanners_own_analysis_of_the_stack_is_no_rival(cine, tmp_path):
    derived = as_series(cine.images(), 20, SeriesDescription="SA cine InlineVF", ImageType=["DERIVED", "SECONDARY"])
    cine.assert_same(cine.read(save(cine.images() + spoil(derived), tmp_path)))


def test_two_visits_with_a_series_per_slice_are_not_mixed(lge, tmp_path):
    visits = [
        as_series([image], number + 20 * year, StudyInstanceUID=f"1.2.{year}", StudyDate=f"202{year}0101")
        for year in (0, 1)
        for number, image in enumerate(lge.images())
    ]
    with pytest.raises(InputError, match="Several series"):
        lge.read(save(flat(visits), tmp_path))


def test_odd_and_even_slices_in_two_series_are_one_stack(lge, tmp_path):
    images = lge.images()
    as_series(images[::2], 5)
    lge.assert_same(lge.read(save(images, tmp_path)))


def test_a_stray_slice_among_a_series_per_slice_is_left_out(lge, tmp_path):
    images = flat(as_series([image], number) for number, image in enumerate(lge.images()))
    save(images + as_series(move(lge.images()[3:4], normal_mm=6), 30), tmp_path)
    lge.assert_same(study := lge.read(tmp_path))
    assert "series 0, 1, 2, 3, 4, 5, 6 and 7;" in study.warnings[0].text
    lge.assert_same(lge.read(tmp_path, series="0,1,2,3,4,5,6,7"))


@pytest.mark.parametrize(
    ("magnitude", "psir"),
    [
        ({"SeriesDescription": "DE_tfi_psir_MAG"}, {"SeriesDescription": "DE_tfi_psir_PSIR", "ImageType": MAGNITUDE}),
        ({"SeriesDescription": "DE_MAG"}, {"SeriesDescription": "DE_PSIR", "ImageType": ["ORIGINAL", "PRIMARY", "P"]}),
        ({"SeriesInstanceUID": "1.2"}, {"SeriesInstanceUID": "1.2", "ImageType": ["ORIGINAL", "PRIMARY", "CR_FFE", "CR"]}),
    ],
    ids=["by name", "typed as phase", "in one series"],
)
def test_psir_is_recognised_however_it_is_marked(lge, magnitude, psir, tmp_path):
    save(spoil(change(as_series(lge.images(), 1, ImageType=MAGNITUDE), **magnitude)) + change(lge.images(), **psir), tmp_path)
    lge.assert_same(study := lge.read(tmp_path))
    assert "psir_chosen" in codes(study)


def test_a_stack_whose_headers_do_not_say_late_enhancement_is_read_with_a_warning(lge, tmp_path):
    save(change(lge.images(), SeriesDescription=None, InversionTime=None, ScanningSequence=None, ImageType=None), tmp_path)
    assert codes(lge.read(tmp_path)) == ["contrast_unknown"]


def test_a_cine_given_to_scar_is_refused(beating, tmp_path):
    with pytest.raises(InputError, match="This is a cine study"):
        read_study(save(beating.images(), tmp_path), task="scar")


def test_late_enhancement_given_to_cine_is_refused(lge, tmp_path):
    with pytest.raises(InputError, match="This is a late-enhancement"):
        read_study(save(lge.images(), tmp_path))


@pytest.mark.parametrize(("count", "name"), [(1, ""), (4, ""), (8, "cine 4ch")])
def test_long_axis_views_alone_are_refused(cine, count, name, tmp_path):
    with pytest.raises(InputError, match="long-axis views"):
        cine.read(save(change(long_axis(cine.slices()[:count]), SeriesDescription=name), tmp_path))


def test_a_whole_stack_in_an_unusual_plane_is_read_with_a_warning(cine, tmp_path):
    assert codes(cine.read(save(change(long_axis(cine.slices()), SeriesDescription=""), tmp_path))) == ["unusual_plane"]


def test_two_patients_are_refused_without_naming_them(lge, tmp_path):
    save(lge.images() + as_series(lge.images(), 9, PatientID="4711", PatientName="Other^Person"), tmp_path)
    with pytest.raises(InputError, match="2 patients") as refusal:
        lge.read(tmp_path)
    assert "4711" not in str(refusal.value)
    assert "Other" not in str(refusal.value)


def test_a_stack_that_goes_on_in_another_field_of_view_is_flagged(cine, tmp_path):
    rest = as_series(flat(cine.slices()[-3:]), 20, SeriesDescription="cine base", PixelSpacing=[2.7, 2.7])
    save(flat(cine.slices()[:-3]) + rest, tmp_path)
    assert "slice_left_out" in codes(cine.read(tmp_path, series="1"))


def test_a_list_of_series_keeps_the_long_axis_views_and_a_blank_name_is_no_second_patient(cine, tmp_path):
    stack = flat(as_series(images, number) for number, images in enumerate(cine.slices(), 1))
    view = as_series(long_axis(cine.slices()[:1]), 40, SeriesDescription="cine_2ch", PatientName="")
    save(change(stack, PatientName="Quibble^Zora") + view, tmp_path)
    listed = ",".join(str(number + 1) for number in range(len(cine.slices())))
    assert len(read_examination(tmp_path, series=listed).long_axis_cines) == 1
