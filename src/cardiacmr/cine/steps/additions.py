"""What we add to every paper's cine method. `published=true` switches all of it off."""

from dataclasses import dataclass
from typing import Annotated

from cardiacmr.methods import Addition, Between


@dataclass(frozen=True)
class Additions:
    """The parameters that the four methods share.

    Attributes:
        locator: the locator's circles centre the windows, set each slice's grey levels, and choose the pixels to cluster.
        cut_leaks: a pool ends at a smooth closed path, where it runs on through a thin wall or the outflow tract.
        trabeculae: the contour moves out to where the grey level falls to the muscle's.
        saturation: for that, the share of the way from muscle to blood above which all grey levels count alike.
        margin_mm: added to the endocardium all round.
        find_ends: only the slices between base and apex are labelled, and a failed one is drawn between its neighbours.
        long_axis_hull: the cavity is made convex along the long axis, over papillary muscles that narrow it in systole.
        steady_beat: over a whole beat, a contour that jumps, and the wall's thickness, are the median of three phases.
    """

    published: bool = False
    locator: Annotated[bool, Addition()] = True
    cut_leaks: Annotated[bool, Addition()] = True
    trabeculae: Annotated[bool, Addition()] = True
    saturation: Annotated[float, Between(0.1, 1.5)] = 0.25
    margin_mm: Annotated[float, Addition(off=0.0), Between(-1, 3)] = 0.3
    find_ends: Annotated[bool, Addition()] = True
    long_axis_hull: Annotated[bool, Addition()] = True
    steady_beat: Annotated[bool, Addition()] = True


@dataclass(frozen=True)
class PixelAdditions(Additions):
    """Those of a method whose paper gives a region of pixels and no contour.

    Attributes:
        convex_hull: the cavity is the pool's smoothed hull, which takes in the papillary muscles. Without it the cavity is the
            pool's own pixels, and nothing widens it.
    """

    convex_hull: Annotated[bool, Addition()] = True
