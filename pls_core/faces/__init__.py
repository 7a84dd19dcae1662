"""Face images: reading them, the ORL and drawn data sets, and descriptors."""

from .descriptors import describe
from .folder import FaceFiles, Faces, list_faces, load_faces
from .images import read_image
from .orl import fetch_orl, is_orl
from .resample import block_average, resize
from .synthetic import make_faces

__all__ = [
    "FaceFiles", "Faces", "block_average", "describe", "fetch_orl", "is_orl", "list_faces",
    "load_faces", "make_faces", "read_image", "resize",
]
