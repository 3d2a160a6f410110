"""Array types, annotated with the element and dimensions that kernels are compiled for.

The element is repeated because what `NDArray` holds inside differs between versions of numpy.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

Flags = Annotated[NDArray[np.bool_], np.bool_, 1]
FlagGrid = Annotated[NDArray[np.bool_], np.bool_, 2]
Bytes = Annotated[NDArray[np.uint8], np.uint8, 1]
Ints = Annotated[NDArray[np.int32], np.int32, 1]
IntGrid = Annotated[NDArray[np.int32], np.int32, 2]
Longs = Annotated[NDArray[np.int64], np.int64, 1]
LongGrid = Annotated[NDArray[np.int64], np.int64, 2]
Floats = Annotated[NDArray[np.float64], np.float64, 1]
FloatGrid = Annotated[NDArray[np.float64], np.float64, 2]
