"""Settings for every test, the notebooks included."""

import os

os.environ["TQDM_DISABLE"] = "1"  # on a slow machine a progress bar would be one more output to compare
