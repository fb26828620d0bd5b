/* Sub-pixel disparities of a rectified stereo pair, with a proved bound and no malloc. In the picture,
 * nearer is brighter and black is no match.
 *
 *   stereo LEFT.ppm RIGHT.ppm OUT.pgm [LABELS]
 */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cutplane.h"

enum { MAX_WIDTH = 640, MAX_HEIGHT = 480, MAX_LABELS = 64, MAX_PIXELS = MAX_WIDTH * MAX_HEIGHT };

typedef struct {
    size_t width, height;
    uint8_t pixels[MAX_PIXELS * 3];
} image;

static image left, right;
static float disparities[MAX_PIXELS];
static uint8_t memory[CUTPLANE_STEREO_BYTES(MAX_WIDTH, MAX_LABELS, CUTPLANE_STEREO_WINDOW)];

static void fail(const char *subject, const char *cause) {
    fprintf(stderr, "%s: %s\n", subject, cause);
    exit(1);
}

/* The next number of a PPM header and the one blank after it; 0 if there is none. */
static size_t read_number(FILE *file) {
    size_t number = 0;
    int c = getc(file);
    for (int comment = 0; c != EOF && (comment || c == '#' || isspace(c)); c = getc(file))
        comment = c == '#' || (comment && c != '\n');
    for (; isdigit(c) && number < 1000000; c = getc(file)) number = 10 * number + (size_t)(c - '0');
    return number;
}

static void read_ppm(const char *path, image *out) {
    FILE *file = fopen(path, "rb");
    if (!file) fail(path, "cannot be opened");
    if (getc(file) != 'P' || getc(file) != '6') fail(path, "is not a binary PPM (P6) file");
    out->width = read_number(file);
    out->height = read_number(file);
    if (read_number(file) != 255) fail(path, "must have a whole header and 8 bits a channel");
    if (out->width > MAX_WIDTH || out->height > MAX_HEIGHT) fail(path, "is larger than this example's 640x480");
    size_t pixels = out->width * out->height;
    if (fread(out->pixels, 3, pixels, file) != pixels) fail(path, "is truncated");
    fclose(file);
}

static void write_pgm(const char *path, size_t labels) {
    FILE *file = fopen(path, "wb");
    if (!file) fail(path, "cannot be created");
    fprintf(file, "P5\n%zu %zu\n255\n", left.width, left.height);
    for (size_t i = 0; i < left.width * left.height; i++)
        putc(isinf(disparities[i]) ? 0 : (int)(disparities[i] * 256 / (float)labels), file);
    if (ferror(file) || fclose(file)) fail(path, "cannot be written");
}

int main(int argc, char **argv) {
    int labels = argc == 5 ? atoi(argv[4]) : 16;
    if (argc < 4 || argc > 5 || labels < 1 || labels > MAX_LABELS) {
        fputs("usage: stereo LEFT.ppm RIGHT.ppm OUT.pgm [LABELS, 1 to 64]\n", stderr);
        return 2;
    }
    read_ppm(argv[1], &left);
    read_ppm(argv[2], &right);
    if (left.width != right.width || left.height != right.height) fail(argv[2], "differs in size from the left image");

    cutplane_stereo_spec spec = CUTPLANE_STEREO_SPEC_INIT;
    spec.width = left.width;
    spec.height = left.height;
    spec.channels = 3;
    spec.labels = (size_t)labels;

    cutplane_volume_u8 left_view = {left.pixels, sizeof left.pixels, 0, 0, 0};
    cutplane_volume_u8 right_view = {right.pixels, sizeof right.pixels, 0, 0, 0};
    cutplane_stereo_outputs outputs = CUTPLANE_STEREO_OUTPUTS_INIT;
    outputs.disparity.data = disparities;
    outputs.disparity.length = MAX_PIXELS;
    cutplane_report report = CUTPLANE_REPORT_INIT;
    cutplane_stereo *stereo;
    cutplane_error error;
    if (cutplane_stereo_init(&stereo, &spec, memory, sizeof memory, &error) ||
        cutplane_stereo_solve_u8(stereo, &left_view, &right_view, NULL, &outputs, &report, &error))
        fail("cutplane", error.message);

    write_pgm(argv[3], spec.labels);
    printf("%s: energy %.0f, bound %.0f, gap %.1f%%, on %s\n", cutplane_status_name(report.status), report.objective,
           report.bound, 100 * report.gap, cutplane_instructions());
    return 0;
}
