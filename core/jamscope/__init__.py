"""jamscope tells what is jamming a receiver, and says "unknown" when it has not seen the like.

__init__.pyi lists the names that the docs show, each of which is imported when it is first used.
`jamscope.plugin` has the rest that a plugin may need.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
