/* Cleans up a network's segmentation of a scan.
 *
 * The network gives int8 logits, class by class. Taken voxel by voxel they are speckled. The grid reads them where
 * they are, and joins each voxel to its six neighbours, less strongly where the scan has an edge. */
#include <stdio.h>
#include <stdlib.h>

#include "cutplane.h"

enum { WIDTH = 40, HEIGHT = 32, DEPTH = 16, VOXELS = WIDTH * HEIGHT * DEPTH, CLASSES = 3 };

/* What one step of a quantised logit is worth. */
static const float SCALE = 1.0f / 16;

static int8_t logits[CLASSES][VOXELS];
static uint16_t scan[VOXELS], labels[VOXELS];

static int noise(int size) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (int)(state >> 8) % (2 * size + 1) - size;
}

/* An organ, with a lesion inside it. */
static int truth(int voxel) {
    const int x = voxel % WIDTH - 20, y = voxel / WIDTH % HEIGHT - 16, z = 2 * (voxel / WIDTH / HEIGHT - 8);
    return (x * x + y * y + z * z < 200) + ((x - 4) * (x - 4) + y * y + z * z < 40);
}

int main(void) {
    int wrong_before = 0, wrong_after = 0;
    for (int voxel = 0; voxel < VOXELS; voxel++) {
        int best = 0;
        scan[voxel] = (uint16_t)(1000 + 400 * truth(voxel) + noise(150));
        for (int label = 0; label < CLASSES; label++) {
            logits[label][voxel] = (int8_t)(24 * (label == truth(voxel)) + noise(32));
            if (logits[label][voxel] > logits[best][voxel]) best = label;
        }
        wrong_before += best != truth(voxel);
    }

    cutplane_grid_spec spec = CUTPLANE_GRID_SPEC_INIT;
    spec.width = WIDTH, spec.height = HEIGHT, spec.depth = DEPTH, spec.neighbours = 6, spec.labels = CLASSES;
    spec.weight = 1.5, spec.flags = CUTPLANE_GRID_EDGE_WEIGHTS;
    /* The rows of all slices follow one another, and each class is a block of its own. */
    const cutplane_volume_i8 scores = {logits[0], CLASSES * VOXELS, WIDTH, 1, VOXELS};
    const cutplane_volume_u16 guide = {scan, VOXELS, 0, 0, 0};
    const cutplane_output_u16 output = {labels, VOXELS, 0};

    cutplane_grid *grid;
    cutplane_error error;
    cutplane_report report = CUTPLANE_REPORT_INIT;
    size_t bytes;
    if (cutplane_grid_bytes(&spec, CUTPLANE_F32, &bytes, &error)) return puts(error.message), 1;
    void *memory = malloc(bytes);
    const int refused = cutplane_grid_init_f32(&grid, &spec, memory, bytes, &error) ||
                        cutplane_grid_set_scores_i8(grid, &scores, SCALE, &error) ||
                        cutplane_grid_set_guide_u16(grid, &guide, 1, 0, &error) ||
                        cutplane_grid_solve(grid, NULL, &output, &report, &error);
    free(memory);
    if (refused) return puts(error.message), 1;

    for (int voxel = 0; voxel < VOXELS; voxel++) wrong_after += labels[voxel] != truth(voxel);
    printf("%s, gap %.1e: %d of %d voxels wrong, where the network alone had %d\n", cutplane_status_name(report.status),
           report.gap, wrong_after, VOXELS, wrong_before);
    return !(report.status == CUTPLANE_OPTIMAL && 20 * wrong_after < wrong_before);
}
