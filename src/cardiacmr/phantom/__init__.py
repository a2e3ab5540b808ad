"""Synthetic short-axis studies whose labels and volumes are known."""

from cardiacmr.phantom.cine import cine_phantom
from cardiacmr.phantom.dicom import write_dicom
from cardiacmr.phantom.lge import lge_phantom
from cardiacmr.phantom.truth import Phantom

__all__ = ["Phantom", "cine_phantom", "lge_phantom", "write_dicom"]
