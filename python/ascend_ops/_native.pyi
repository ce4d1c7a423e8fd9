from typing import Any

__version__: str
checkpoint: Any
distributed: Any
