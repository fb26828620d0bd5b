#!/usr/bin/env bash
# Trains a chain on noisy sequences and exports it. It also writes a sequence that training did not see,
# with the labels that the desktop gives it.
set -euo pipefail
out=$1

# sequences SEED COUNT LENGTH: four states that mostly last, and eight features in sixteenths.
sequences() {
  awk -v state="$1" -v count="$2" -v frames="$3" '
    function below(limit) { state = state * 16807 % 2147483647; return int(state / 7) % limit }
    BEGIN {
      for (frame = 0; frame < count * frames; frame++) {
        if (below(8) == 0) label = (label + 1) % 4
        printf "%d qid:%d", label, int(frame / frames)
        for (feature = 0; feature < 8; feature++) printf " %d:%s", feature + 1, (below(32) + 12 * (feature % 4 == label)) / 16
        print ""
      }
    }'
}

sequences 1 30 20 >"$out/motion.train"
sequences 2 1 100 >"$out/motion.test"
cutplane train chain "$out/motion.train" --standardize --lambda 0.1 --gap 0.01 -o "$out/motion.json" >/dev/null
cutplane export "$out/motion.json" --format c --name motion -o "$out/motion.h"
{
  echo "static const float frames[][MOTION_FEATURES] = {"
  sed -E 's/^[0-9]+ qid:[0-9]+//; s/ [0-9]+:([^ ]+)/\1, /g; s/.*/{&},/' "$out/motion.test"
  echo "};"
  echo "static const uint16_t desktop[] = {$(cutplane predict "$out/motion.json" "$out/motion.test" 2>/dev/null | paste -sd ,)};"
} >"$out/motion_frames.h"
