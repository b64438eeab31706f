"""Makes an FMU: pack.py FMU DESCRIPTION LIBRARY PLATFORM"""

import sys
import zipfile
from pathlib import Path

fmu, description, library, platform = map(Path, sys.argv[1:])
with zipfile.ZipFile(fmu, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
    archive.write(description, "modelDescription.xml")
    archive.write(library, f"binaries/{platform}/{library.name}")
