"""A worker for the `processing` contract: python3 -S main.py URL WORK handler=URL SWITCH...

It was written from the contract, and shares nothing with the harness. `choices.py` has the
switches. The connection and the search for the primary are those of the `delivery` driver.
"""

import os
import sys

sys.path.append(os.path.join(os.path.dirname(__file__), "../../delivery/driver"))

from processes import start

start()
