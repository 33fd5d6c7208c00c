"""Writing a file whole or not at all."""

import contextlib
import os
import shutil
import uuid
from pathlib import Path


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Replaces the file only once all of `content` is on disk. It keeps its permissions."""
    destination = Path(path).resolve()
    if destination.exists() and not destination.is_file():
        destination.write_bytes(content)
        return
    draft = destination.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if destination.exists():
                shutil.copymode(destination, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(destination)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)
    _sync_folder(destination.parent)


def _sync_folder(folder: Path) -> None:
    """Makes the rename outlast a loss of power, where the system can do that."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
