"""Write files beside their destination, then move them into place together."""

import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cardiacmr.errors import InputError

PREFIX = ".cardiacmr-unfinished-"


@dataclass(frozen=True)
class Stage:
    """New files are written into `folder`; nothing in `destination` changes before `commit`."""

    folder: Path
    destination: Path

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def commit(self, *, remove: Collection[str] = (), last: str = "") -> list[Path]:
        """Move the new files in and the `remove` ones out; an error or interrupt undoes every move.

        The file called `last` is absent meanwhile, so where it is present the other files belong to it.
        """
        names = sorted(self.names(), key=lambda name: (name == last, not name.startswith(".")))
        for name in names:
            if (self.destination / name).is_dir():
                raise InputError(f"A folder called '{name}' is in the way of the results. Move it, or choose another place.")
        aside = Path(tempfile.mkdtemp(dir=self.folder.parent))
        earlier = [name for name in dict.fromkeys([*reversed(names), *remove]) if (self.destination / name).is_file()]
        earlier.sort(key=lambda name: name.startswith("."))
        moves = [(self.destination / name, aside / name) for name in earlier]
        moves += [(self.folder / name, self.destination / name) for name in names]
        try:
            for source, target in moves:
                source.replace(target)
        except BaseException:
            for source, target in reversed(moves):
                if target.exists() and not source.exists():
                    target.replace(source)
            raise
        return [self.destination / name for name in names]


@contextmanager
def staged(destination: Path) -> Iterator[Stage]:
    """A stage that is cleared away afterwards. A failure to write, such as a full disk, becomes an `InputError`."""
    try:
        destination.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=PREFIX, dir=destination))
        try:
            (scratch / "new").mkdir()
            yield Stage(scratch / "new", destination)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise InputError(
            f"The results could not be written ({error.strerror or error}), and earlier ones are unchanged. "
            "Free some space, or choose a folder that you may write to."
        ) from error
