"""Face images: reading them, data sets, descriptors and the recogniser."""

from .descriptors import describe
from .enrolment import CalibrationWarning
from .folder import FaceFiles, Faces, list_faces, list_images, load_faces
from .images import read_image
from .orl import fetch_orl, is_orl
from .recogniser import FaceRecognizer, Identification
from .resample import block_average, resize
from .synthetic import make_faces

__all__ = [
    "CalibrationWarning",
    "FaceFiles",
    "FaceRecognizer",
    "Faces",
    "Identification",
    "block_average",
    "describe",
    "fetch_orl",
    "is_orl",
    "list_faces",
    "list_images",
    "load_faces",
    "make_faces",
    "read_image",
    "resize",
]
