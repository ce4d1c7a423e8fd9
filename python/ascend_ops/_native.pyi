from typing import Any

__version__: str
checkpoint: Any
distributed: Any
plugin: Any

class LoadedSpecs:
    fingerprint: int
    def __init__(self, paths: list[str], python: str | None) -> None: ...
    def plugin(self, namespace: str) -> Any: ...

def run_command(arguments: list[str]) -> int: ...
