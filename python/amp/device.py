"""The devices that can make the sums over events."""

from typing import NamedTuple

from . import _core, toolchain


class Device(NamedTuple):
    key: str
    """What `device=` takes."""
    name: str
    platform: str
    memory: int
    """In bytes."""
    has_doubles: bool


def devices() -> list[Device]:
    """The OpenCL devices of this machine. Raises InputError if amp has no OpenCL back end here."""
    toolchain.offer_helpers()
    return [Device(f"opencl:{k}", *each) for k, each in enumerate(_core.devices())]
