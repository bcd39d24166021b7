"""TensorFlow's checkpoints, which it also calls tensor bundles.

PREFIX.index is a sorted table that says where each tensor lies in the files PREFIX.data-I-of-N. A
partitioned tensor has an entry that lists its slices, and a further entry for each of those.
"""

from tfopt.formats.checkpoint.folder import Folder
from tfopt.formats.checkpoint.reader import Checkpoint
from tfopt.formats.checkpoint.writer import merge, write

__all__ = ["Checkpoint", "Folder", "merge", "write"]
