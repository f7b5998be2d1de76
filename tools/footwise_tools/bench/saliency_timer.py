"""Times OpenCV's fine-grained saliency. It runs as a script in an environment that has opencv-contrib.

Each line in names a .npy file of BGR pictures; each line out is the CPU seconds that they took.
"""

import sys
import time

import cv2
import numpy as np

if __name__ == "__main__":
    cv2.setNumThreads(1)
    saliency = cv2.saliency.StaticSaliencyFineGrained.create()  # type: ignore[attr-defined]
    for line in sys.stdin:
        pictures = np.load(line.rstrip("\n"))
        began_s = time.process_time()
        for picture in pictures:
            saliency.computeSaliency(picture)
        print(time.process_time() - began_s, flush=True)
