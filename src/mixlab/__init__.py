"""Learn and teach how a mixture of normals is fitted by EM.

The public names are listed in `__init__.pyi`; each loads on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
