"""utils/layers.ini holds that no other module imports these libraries."""

import os
import subprocess
import sys

WATCH = """
import os, sys
switches, seen = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}, {}

class Watch:
    def find_spec(name, *_):
        if name in switches:
            seen.setdefault(name, os.environ.get(switches[name]))

sys.meta_path.insert(0, Watch)
from earmark.corpus.synthesis import Voice
Voice("en_US-ljspeech-medium")
assert seen == dict.fromkeys(switches, "1"), seen
"""


def test_it_is_off_before_each_library_loads_whatever_the_environment_says():
    on = {"ORT_DISABLE_TELEMETRY": "0", "HF_HUB_DISABLE_TELEMETRY": "0"}
    subprocess.run([sys.executable, "-c", WATCH], env=os.environ | on, check=True)
