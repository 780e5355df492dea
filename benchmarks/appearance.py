"""How closely the shipped appearance network tracks its full-size teacher.

python benchmarks/appearance.py VGG_FOLDER PICTURE...
"""

import sys
from pathlib import Path

import numpy as np

import portrait_style as ps
from portrait_style.exemplar.appearance import appearance_guide

if __name__ == "__main__":
    correlations, differences = [], []
    for file in sys.argv[2:]:
        portrait = ps.parse(file, largest_only=True).fitted(800)
        student, teacher = (
            appearance_guide(portrait.rgb, portrait.face_side, ps.Settings(vgg=vgg)).ravel().astype(float)
            for vgg in (None, Path(sys.argv[1]))
        )
        correlations.append(np.corrcoef(student, teacher)[0, 1])
        differences.append(np.abs(student - teacher).mean())
    print(f"correlation {np.mean(correlations):.2f}, mean difference {np.mean(differences):.1f} grey levels")
