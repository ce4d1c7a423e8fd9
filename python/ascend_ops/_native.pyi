from typing import Any

__version__: str
checkpoint: Any
distributed: Any
plugin: Any

def run_command(arguments: list[str]) -> int: ...
