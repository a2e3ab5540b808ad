"""DICOM in and out. Reading goes headers -> stacks -> choice -> grid -> pixels, which `study` strings together."""
