"""Copy a trained model into the package: python training/ship.py MODEL DESTINATION

The fingerprints of its training texts stay behind, since some corpora may not be republished in any form.
"""

import shutil
import sys
from pathlib import Path

from rhetorica.bundle.manifest import read_manifest, write_manifest
from rhetorica.bundle.seen import SEEN_TEXTS
from rhetorica.files import whole_folder

if __name__ == "__main__":
    model, destination = map(Path, sys.argv[1:])
    with whole_folder(destination) as folder:
        shutil.copytree(model, folder, ignore=shutil.ignore_patterns(SEEN_TEXTS), dirs_exist_ok=True)
        write_manifest(folder, read_manifest(model))
